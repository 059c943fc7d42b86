/* A fresh folder for one test, which is its working folder and its HOME. */
#ifndef TESTS_SUPPORT_SANDBOX_H
#define TESTS_SUPPORT_SANDBOX_H

#include "tests/support/testing.h"

#define sandbox_test(test) cmocka_unit_test_setup_teardown(test, sandbox_enter, sandbox_leave)

int sandbox_enter(void **state);
int sandbox_leave(void **state);

/* The absolute path of NAME in the sandbox. */
const char *sandbox_path(const char *name);
/* Writes a file, with its folders, and returns its absolute path. */
const char *sandbox_write(const char *name, const char *text);
const char *sandbox_write_bytes(const char *name, const char *bytes, size_t size);
const char *sandbox_read(const char *name);

#endif
