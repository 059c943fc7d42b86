#ifndef CATALOGS_PMU_EVENTS_PMU_EVENTS_H
#define CATALOGS_PMU_EVENTS_PMU_EVENTS_H

#include "catalogs/format.h"

extern const struct format pmu_events_format;

#endif
