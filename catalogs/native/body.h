/* The pools, groups and events of a file in the catalog format. */
#ifndef CATALOGS_NATIVE_BODY_H
#define CATALOGS_NATIVE_BODY_H

#include "catalogs/native/fields.h"

/* A faulty event is a warning, and cannot be counted. Any other fault ends the reading. */
bool native_read_body(struct parsing *parsing);

#endif
