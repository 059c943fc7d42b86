#include "backends/adreno/complete.h"

#include "backends/adreno/metrics.h"

enum { FIRST_RANK = 6 };

/* What the screen starts with. The clock is not among it, as it would take a slot of CP. */
static const struct favourite {
    const char *group, *name;
    uint8_t rank;
} FAVOURITES[] = {
    {"CP", "PERF_CP_BUSY_CYCLES", 0}, {"SP", "PERF_SP_BUSY_CYCLES", 1},
    {"TP", "PERF_TP_BUSY_CYCLES", 2}, {"PC", "PERF_PC_VS_INVOCATIONS", 3},
    {"CP", "ME_BUSY_CLOCKS", 0},      {"RBBM", "RBBM1_RB_BUSY", 1},
    {"RBBM", "RBBM1_TC_BUSY", 2},     {"MH", "MH_BUSY", 3},
};

unsigned adreno_catalog_generation(const struct catalog *catalog)
{
    uint64_t generation = 0;
    attributes_get_u64(&catalog->attributes, "generation", &generation);
    return generation < 10 ? (unsigned)generation : 0;
}

static void show_as_share(struct event *event, const struct adreno_chip *chip)
{
    struct adreno_units units = adreno_chip_units(chip, event);
    const char *over = "";
    if (!units.is_certain)
        over =
            ", summed over the block's instances; their number is not known, so it can pass 100%";
    else if (units.count > 1)
        over = catalog_format(event->catalog, ", averaged over %u units", units.count);
    event->kind = EVENT_ACTIVITY;
    event->unit = "%";
    event->description = catalog_format(event->catalog, "%s%sShown as a share of the top clock%s.",
                                        event->description, *event->description ? " " : "", over);
}

static void fit_event(struct event *event, const struct adreno_gpu *gpu)
{
    if (attributes_get(&event->attributes, "per_cycle"))
        show_as_share(event, &gpu->chip);
    if (text_starts_with(event->group->name, "BV_"))
        event->label = catalog_format(event->catalog, "BV %s", event->label);
    for (size_t i = 0; i < COUNT_OF(FAVOURITES); i++) {
        if (text_is(event->name, FAVOURITES[i].name) &&
            text_is(event->group->name, FAVOURITES[i].group))
            event->default_rank = FIRST_RANK + FAVOURITES[i].rank;
    }
}

void adreno_complete(struct catalog *catalog, const struct adreno_gpu *gpu)
{
    for (size_t i = 0; gpu && i < catalog->event_count; i++)
        fit_event(catalog->events[i], gpu);
    for (size_t i = 0; gpu && i < catalog->pool_count; i++)
        catalog->pools[i]->kernel_picks = gpu->way == ADRENO_STREAM;
    /* A file that is only being looked at shows what it holds. */
    if (gpu || catalog->origin != CATALOG_FILE)
        adreno_metrics_add(catalog, adreno_catalog_generation(catalog), gpu ? &gpu->chip : NULL);
}
