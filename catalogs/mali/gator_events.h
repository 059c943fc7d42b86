/* One gator events file, as a fragment or inside an `events` root. */
#ifndef CATALOGS_MALI_GATOR_EVENTS_H
#define CATALOGS_MALI_GATOR_EVENTS_H

#include "catalogs/format.h"
#include "catalogs/mali/gator_pmus.h"

/* Adds one catalog, or one for each device if the file mixes them, as gator's merged events.xml
 * does. `pmus` may be NULL; `pmus_used` is set if it lists one of the file's counter sets. */
bool gator_events_read(const struct document *document, const struct gator_pmus *pmus,
                       bool *pmus_used, struct found_catalogs *found, struct error *error);

#endif
