/* Not written yet: it reads nothing. */
#include "catalogs/reader.h"

static void add_known(struct library *library)
{
    (void)library;
}

static bool open_paths(struct library *library, const char *const *paths, size_t count,
                       struct error *error)
{
    (void)library, (void)count;
    return error_set(error, ERROR_FAILED, "%s: no format is known", paths[0]);
}

const struct reader catalogs_reader = {.add_known = add_known, .open = open_paths};
