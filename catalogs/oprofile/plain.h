/* Events that carry their own code: those of every processor but POWER4 to POWER7. */
#ifndef CATALOGS_OPROFILE_PLAIN_H
#define CATALOGS_OPROFILE_PLAIN_H

#include "catalogs/oprofile/events.h"

/* `unit_masks` may be NULL. */
void oprofile_plain_add(struct oprofile_reader *reader, const struct oprofile_events *events,
                        const struct document *unit_masks);

#endif
