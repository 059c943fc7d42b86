/* What Arm's and Mesa's files share as files: how they are told apart and what they are called. */
#ifndef CATALOGS_MALI_XML_FILE_H
#define CATALOGS_MALI_XML_FILE_H

#include "catalogs/format.h"

/* Whether the opening tag at `position`, from 0, is called `name`, or with NULL is there at all.
 * It does not parse, so that a damaged file is still recognised and gets the parser's message. */
bool mali_file_has_tag(const struct document *document, size_t position, const char *name);

/* Adds an empty catalog named after the file: events-Cortex-A53.xml gives Cortex-A53.
 * `part` tells several catalogs of one file apart, and may be NULL. */
struct catalog *mali_file_add_catalog(struct found_catalogs *found, const char *path,
                                      const char *part);

/* False, with an error, if the catalog holds more events than the limit. */
bool mali_file_within_limit(const struct catalog *catalog, const char *path, struct error *error);

#endif
