/* The standard events and metrics of an architecture, which ArchStdEvent names. */
#ifndef CATALOGS_PMU_EVENTS_STANDARD_H
#define CATALOGS_PMU_EVENTS_STANDARD_H

#include "catalogs/pmu_events/entry.h"

/* Zero-initialise, and set `folder`. They are read when the first is wanted. */
struct pmu_standard {
    const char *folder; /* of the architecture; NULL if there is none */
    json_t *by_name;    /* in lower case */
};

/* Sets the entry's `standard` if it names one. False, with a warning, if that is missing. */
bool pmu_standard_resolve(struct pmu_standard *standard, struct pmu_entry *entry);
void pmu_standard_free(struct pmu_standard *standard);

#endif
