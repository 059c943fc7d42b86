/* An installation in the sandbox, and plugins built against it. */
#ifndef TESTS_CLI_INSTALLED_H
#define TESTS_CLI_INSTALLED_H

#include "tests/support/run.h"
#include "tests/support/sandbox.h"

/* Runs a target of the build with the sandbox's root/ as DESTDIR, and points pkg-config there. */
void installed_make(const char *target);
/* Where a configured path, such as BINDIR, has gone. */
const char *installed_path(const char *path);
/* Builds the example with its own Makefile, in a copy that a sed script has changed. */
const char *installed_build_example(const char *folder, const char *edit);

#endif
