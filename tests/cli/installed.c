#include "tests/cli/installed.h"

#include <stdlib.h>

const char *installed_path(const char *path)
{
    return sandbox_path(testing_format("root%s", path));
}

void installed_make(const char *target)
{
    /* The make that runs the tests has settings of its own. */
    unsetenv("MAKEFLAGS");
    assert_status(RUN("make", "-s", "-C", testing_built("."), target,
                      testing_format("DESTDIR=%s", sandbox_path("root"))),
                  0);
    setenv("PKG_CONFIG_SYSROOT_DIR", sandbox_path("root"), 1);
    setenv("PKG_CONFIG_LIBDIR", installed_path(PLUGINDIR "/../../pkgconfig"), 1);
}

const char *installed_build_example(const char *folder, const char *edit)
{
    const char *script = "mkdir \"$1\" && cd \"$1\" && cp \"$0/Makefile\" . &&"
                         "sed \"$2\" \"$0/folder.c\" >folder.c &&"
                         "make CFLAGS=\"-std=c11 -Wall -Wextra -Wpedantic ${2:+-w} -Werror\"";
    assert_status(RUN("sh", "-c", script, testing_source("examples/plugin"), folder, edit), 0);
    return sandbox_path(testing_format("%s/folder.so", folder));
}
