/* Not written yet: it recognises nothing. */
#include "catalogs/pmu_events/pmu_events.h"

static bool recognises(const struct document *document)
{
    (void)document;
    return false;
}

const struct format pmu_events_format = {.name = "pmu_events", .recognises = recognises};
