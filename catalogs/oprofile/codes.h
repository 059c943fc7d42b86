/* The raw codes of the events in POWER groups, which the `events` file does not hold. */
#ifndef CATALOGS_OPROFILE_CODES_H
#define CATALOGS_OPROFILE_CODES_H

#include "catalogs/oprofile/events.h"

/* Sets each event's `code` where it can be known: from `event_mappings`, which may be NULL, or else
 * from the built-in POWER6 catalog. A file that matches that catalog is marked as POWER6's. */
void oprofile_codes_find(struct oprofile_reader *reader, struct oprofile_events *events,
                         const struct document *event_mappings);

#endif
