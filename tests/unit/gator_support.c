#include "tests/unit/gator_support.h"

#include <stdlib.h>

int mali_enter(void **state)
{
    int status = sandbox_enter(state);
    *state = memory_new(1, sizeof(struct mali_read));
    return status;
}

int mali_leave(void **state)
{
    struct mali_read *read = *state;
    found_catalogs_free(&read->found);
    free(read);
    *state = NULL;
    return sandbox_leave(state);
}

struct catalog *mali_read_files(struct mali_read *read, const struct format *format,
                                const char *const *paths)
{
    struct document documents[8];
    size_t count = 0;
    for (; paths[count]; count++) {
        assert_true(count < COUNT_OF(documents));
        assert_true(document_open(&documents[count], paths[count], &read->error));
        assert_true(format->recognises(&documents[count]));
    }
    found_catalogs_free(&read->found);
    bool good = format->read(documents, count, &read->found, &read->error);
    while (count)
        document_close(&documents[--count]);
    return good ? read->found.items[0] : NULL;
}

bool mali_recognises(const struct format *format, const char *text)
{
    struct document document;
    struct error error;
    assert_true(document_open(&document, sandbox_write("unknown.xml", text), &error));
    bool recognised = format->recognises(&document);
    document_close(&document);
    return recognised;
}

const struct event *mali_event(const struct catalog *catalog, const char *name)
{
    assert_non_null(catalog);
    const struct event *event = catalog_find_event(catalog, name);
    if (!event)
        fail_msg("%s has no event %s", catalog->name, name);
    return event;
}

const char *mali_attribute(const struct attributes *attributes, const char *key)
{
    const char *value = attributes_get(attributes, key);
    return value ? value : "(none)";
}

const char *mali_warnings(const struct catalog *catalog)
{
    assert_non_null(catalog);
    const char *all = "";
    for (size_t i = 0; i < catalog->warning_count; i++)
        all = testing_format("%s%u: %s\n", all, catalog->warnings[i].line,
                             catalog->warnings[i].message);
    return all;
}
