#include "core/folders.h"

#include <libgen.h>
#include <stdlib.h>

#include "core/file.h"

static char *user_path(const char *variable, const char *below_home, const char *name,
                       struct error *error)
{
    const char *folder = getenv(variable);
    if (folder && *folder)
        return text_format("%s/countertop/%s", folder, name);
    const char *home = getenv("HOME");
    if (home && *home)
        return text_format("%s/%s/countertop/%s", home, below_home, name);
    error_set(error, ERROR_FAILED, "there is nowhere to keep files: set HOME or %s", variable);
    return NULL;
}

char *folders_config(const char *name, struct error *error)
{
    return user_path("XDG_CONFIG_HOME", ".config", name, error);
}

char *folders_data(const char *name, struct error *error)
{
    return user_path("XDG_DATA_HOME", ".local/share", name, error);
}

char *folders_shipped(const char *name)
{
    /* The build folder, then an installation that may have been moved, then the configured one. */
    static const char *const beside_program[] = {"share", "../share/countertop"};
    char *program = realpath("/proc/self/exe", NULL);
    const char *folder = program ? dirname(program) : NULL;
    char *path = NULL;
    for (size_t i = 0; folder && !path && i < COUNT_OF(beside_program); i++) {
        char *themes = text_format("%s/%s/themes", folder, beside_program[i]);
        if (file_is_folder(themes))
            path = text_format("%s/%s/%s", folder, beside_program[i], name);
        free(themes);
    }
    free(program);
    return path ? path : text_format("%s/%s", PKGDATADIR, name);
}
