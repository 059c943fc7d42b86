/* Reads files with one of the Mali formats. What is returned lasts until the next read. */
#ifndef TESTS_UNIT_GATOR_SUPPORT_H
#define TESTS_UNIT_GATOR_SUPPORT_H

#include "catalogs/format.h"
#include "tests/support/sandbox.h"

struct mali_read {
    struct found_catalogs found;
    struct error error;
};

#define mali_test(test) cmocka_unit_test_setup_teardown(test, mali_enter, mali_leave)
#define MALI_READ(state, format, ...)                                                              \
    mali_read_files(*(state), format, (const char *const[]){__VA_ARGS__, NULL})
#define assert_attribute(owner, key, value)                                                        \
    assert_string_equal(mali_attribute(&(owner)->attributes, key), value)

/* A sandbox, with a `struct mali_read` as the test's state. */
int mali_enter(void **state);
int mali_leave(void **state);

/* The first catalog, or NULL after an error. Fails unless the format recognises every file. */
struct catalog *mali_read_files(struct mali_read *read, const struct format *format,
                                const char *const *paths);
bool mali_recognises(const struct format *format, const char *text);

/* Fails if there is no such event. */
const struct event *mali_event(const struct catalog *catalog, const char *name);
/* "(none)" if it is not set. */
const char *mali_attribute(const struct attributes *attributes, const char *key);
/* Every warning as "LINE: message" and a newline. */
const char *mali_warnings(const struct catalog *catalog);

#endif
