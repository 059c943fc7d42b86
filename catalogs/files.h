/* From files and folders of any format to catalogs. */
#ifndef CATALOGS_FILES_H
#define CATALOGS_FILES_H

#include "catalogs/format.h"

/* Finds at least one catalog, each with a name of its own, or fails and finds none. Some may still
 * have to be loaded. */
bool files_read(const char *const *paths, size_t count, struct found_catalogs *found,
                struct error *error);

#endif
