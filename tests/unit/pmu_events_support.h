/* For the tests of both CPU file formats. */
#ifndef TESTS_UNIT_PMU_EVENTS_SUPPORT_H
#define TESTS_UNIT_PMU_EVENTS_SUPPORT_H

#include "catalogs/files.h"
#include "tests/support/sandbox.h"

/* A sandbox, whose state holds the catalogs of the last CPU_OPEN. */
#define cpu_test(test) cmocka_unit_test_setup_teardown(test, cpu_enter, cpu_leave)
#define CPU_OPEN(state, ...) cpu_open(state, (const char *const[]){__VA_ARGS__, NULL})
#define CPU_LOAD(state, ...) cpu_load(CPU_OPEN(state, __VA_ARGS__))

int cpu_enter(void **state);
int cpu_leave(void **state);

/* Both fail the test on an error. */
const struct found_catalogs *cpu_open(void **state, const char *const *paths);
/* The only catalog. */
const struct catalog *cpu_load(const struct found_catalogs *found);
/* Fails unless opening and loading does. */
const char *cpu_error(const char *path);

/* An event in one line: "TERMS; POOL SLOTS [group=N] [config=CODE]", the last part for each
 * placement. SLOTS is a hex mask or "any", and what is missing is "-". */
const char *cpu_summary(const struct event *event);
const char *cpu_summary_of(const struct catalog *catalog, const char *name);
/* "FILE:LINE: message" lines, with only the last name of FILE. */
const char *cpu_warnings(const struct catalog *catalog);
/* Without options and aliases. */
size_t cpu_count(const struct catalog *catalog, enum event_kind kind);
/* What a shell command prints, as a number. `argument` is its $1. */
size_t cpu_shell_count(const char *command, const char *argument);

#endif
