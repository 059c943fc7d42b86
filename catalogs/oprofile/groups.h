/* The events of POWER4 to POWER7, which can be counted together only within one numbered group. */
#ifndef CATALOGS_OPROFILE_GROUPS_H
#define CATALOGS_OPROFILE_GROUPS_H

#include "catalogs/oprofile/events.h"

void oprofile_groups_add(struct oprofile_reader *reader, const struct oprofile_events *events);

#endif
