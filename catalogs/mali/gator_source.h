/* Who counts a gator category's events, and the attributes that this backend needs.
 * The files do not say: gator itself goes by the names of counters and counter sets. */
#ifndef CATALOGS_MALI_GATOR_SOURCE_H
#define CATALOGS_MALI_GATOR_SOURCE_H

#include "catalogs/mali/gator_pmus.h"

enum gator_source_kind {
    GATOR_UNCOUNTED,
    GATOR_MALI,
    GATOR_CORE,
    GATOR_UNCORE,
    GATOR_PERF_HARDWARE,
    GATOR_PERF_SOFTWARE,
};

struct gator_source {
    enum gator_source_kind kind;
    const char *id;             /* the GPU, or the counter set without "_cnt"; else NULL */
    const struct pmu_set *pmus; /* NULL without a pmus.xml that lists the set */
};

/* `id` lasts as long as the element's catalog. `pmus` may be NULL. */
struct gator_source gator_source_of(struct element category, const struct gator_pmus *pmus);
/* Whether one catalog can hold both. */
bool gator_sources_go_together(const struct gator_source *a, const struct gator_source *b);

void gator_source_mark_catalog(const struct gator_source *source, struct catalog *catalog);
void gator_source_mark_pool(const struct gator_source *source, struct pool *pool);
/* For an event that has its code and its placement. `counter` is NULL if it has none. */
void gator_source_mark_event(const struct gator_source *source, struct event *event,
                             const char *counter);

#endif
