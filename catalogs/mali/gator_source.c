#include "catalogs/mali/gator_source.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "catalogs/mali/gator_mali.h"
#include "catalogs/mali/product.h"

#define SOFTWARE_PREFIX "PERF_COUNT_SW_"

/* Each at the index that is its number in the kernel. */
static const char *const software_events[] = {
    "CPU_CLOCK",       "TASK_CLOCK",      "PAGE_FAULTS",      "CONTEXT_SWITCHES", "CPU_MIGRATIONS",
    "PAGE_FAULTS_MIN", "PAGE_FAULTS_MAJ", "ALIGNMENT_FAULTS", "EMULATION_FAULTS"};

static const char *first_counter(struct element category)
{
    for (const xmlNode *node = xml_first(category.node, "event"); node;
         node = xml_next(node, "event")) {
        const char *counter = element_text(element_at(category, node), "counter");
        if (counter)
            return counter;
    }
    return "";
}

static struct gator_source source_of_set(struct element category, const char *set,
                                         const struct gator_pmus *pmus)
{
    char *id = arena_copy(&category.catalog->arena, set);
    if (text_ends_with(id, "_cnt"))
        id[strlen(id) - strlen("_cnt")] = '\0';
    if (text_is(id, "Perf_Hardware"))
        return (struct gator_source){.kind = GATOR_PERF_HARDWARE, .id = id};
    /* The Cortex-M cores, whose counters are read by a debug probe. */
    if (text_is(id, "DWT"))
        return (struct gator_source){.kind = GATOR_UNCOUNTED};
    const struct pmu_set *listed = gator_pmus_find(pmus, id);
    bool uncore = listed ? listed->uncore : !element_says_yes(category, "per_cpu");
    return (struct gator_source){uncore ? GATOR_UNCORE : GATOR_CORE, id, listed};
}

struct gator_source gator_source_of(struct element category, const struct gator_pmus *pmus)
{
    const char *set = element_text(category, "counter_set");
    const char *name = set ? set : first_counter(category);
    if (text_starts_with(name, GATOR_MALI_PREFIX)) {
        const char *product = gator_mali_product(category.catalog, name);
        return (struct gator_source){.kind = product ? GATOR_MALI : GATOR_UNCOUNTED, .id = product};
    }
    if (text_starts_with(name, SOFTWARE_PREFIX))
        return (struct gator_source){.kind = GATOR_PERF_SOFTWARE, .id = "Perf_Software"};
    return set ? source_of_set(category, set, pmus) : (struct gator_source){0};
}

bool gator_sources_go_together(const struct gator_source *a, const struct gator_source *b)
{
    /* Uncore events name their own PMU, so the revisions of an interconnect stay together. */
    return a->kind == b->kind && (a->kind == GATOR_UNCORE || text_is(a->id, b->id));
}

static const char *architecture_of(const char *id)
{
    if (text_starts_with(id, "ARMv8") || text_starts_with(id, "ARMv9"))
        return "arm64";
    bool older = text_starts_with(id, "ARM") || text_starts_with(id, "Krait") ||
                 text_starts_with(id, "Scorpion");
    return older ? "arm" : NULL;
}

enum pmu_list { LIST_NAMES, LIST_CPUIDS, LIST_MIDRS };

static void set_list(struct catalog *catalog, const char *key, const struct pmu_set *pmus,
                     enum pmu_list list)
{
    size_t count = list == LIST_NAMES ? pmus->name_count : pmus->cpuid_count;
    char *text;
    size_t size;
    FILE *stream = memory_check(open_memstream(&text, &size));
    for (size_t i = 0; i < count; i++) {
        if (list == LIST_NAMES)
            fprintf(stream, ",%s", pmus->names[i]);
        else if (list == LIST_CPUIDS)
            fprintf(stream, ",0x%05" PRIx32, pmus->cpuids[i]);
        else
            fprintf(stream, "\n0x00000000%02" PRIx32 "0f%03" PRIx32 "0", pmus->cpuids[i] >> 12,
                    pmus->cpuids[i] & 0xfff);
    }
    fclose(stream);
    if (count)
        catalog_set(catalog, &catalog->attributes, key, text + 1);
    free(text);
}

void gator_source_mark_catalog(const struct gator_source *source, struct catalog *catalog)
{
    if (source->kind == GATOR_MALI)
        mali_set_product(catalog, source->id);
    if (source->kind == GATOR_MALI || source->kind == GATOR_UNCOUNTED)
        return;
    catalog->backend_name = "perf";
    catalog_set(catalog, &catalog->attributes, "gator_id", source->id);
    if (source->kind == GATOR_CORE && architecture_of(source->id))
        catalog_set(catalog, &catalog->attributes, "arch", architecture_of(source->id));
    if (source->pmus) {
        set_list(catalog, "pmu", source->pmus, LIST_NAMES);
        set_list(catalog, "arm_cpuid", source->pmus, LIST_CPUIDS);
        set_list(catalog, "cpuid", source->pmus, LIST_MIDRS);
    }
}

/* NULL for a CPU's core, as the perf backend expects. */
static const char *pmu_of(const struct gator_source *source)
{
    switch (source->kind) {
    case GATOR_UNCORE:
        return source->pmus ? source->pmus->names[0] : source->id;
    case GATOR_PERF_HARDWARE:
        return "hardware";
    case GATOR_PERF_SOFTWARE:
        return "software";
    default:
        return NULL;
    }
}

void gator_source_mark_pool(const struct gator_source *source, struct pool *pool)
{
    if (source->kind == GATOR_MALI || source->kind == GATOR_UNCOUNTED)
        return;
    pool->kernel_picks = true;
    catalog_set(pool->catalog, &pool->attributes, "gator_id", source->id);
    if (pmu_of(source))
        catalog_set(pool->catalog, &pool->attributes, "pmu", pmu_of(source));
    /* As in gator, a core has what pmus.xml says, whatever its event file claims. */
    if (source->pmus && source->pmus->slot_count && (!source->pmus->uncore || !pool->slot_count))
        pool->slot_count = source->pmus->slot_count;
}

static void find_software_code(struct event *event, const char *counter)
{
    for (size_t i = 0; i < COUNT_OF(software_events); i++) {
        if (text_starts_with(counter, SOFTWARE_PREFIX) &&
            text_is(counter + strlen(SOFTWARE_PREFIX), software_events[i])) {
            event->has_code = true;
            event->code = i;
        }
    }
}

static void mark_for_perf(const struct gator_source *source, struct event *event)
{
    struct catalog *catalog = event->catalog;
    const char *pmu = pmu_of(source);
    if (pmu)
        catalog_set(catalog, &event->attributes, "pmu", pmu);
    if (!event->has_code) {
        event->unavailable = event->unavailable ? event->unavailable : "its file gives no code";
        return;
    }
    /* Outside a core the code spans several of the PMU's fields, of which `event` is only one. */
    char terms[32];
    snprintf(terms, sizeof terms, "%s=0x%" PRIx64, pmu ? "config" : "event", event->code);
    catalog_set(catalog, &event->attributes, "terms", terms);
    struct placement *placement =
        event->placement_count ? event->placements : catalog_add_placement(event, NULL);
    placement->pmu = attributes_get(&event->attributes, "pmu");
    placement->has_config = true;
    placement->config = event->code;
}

void gator_source_mark_event(const struct gator_source *source, struct event *event,
                             const char *counter)
{
    if (source->kind == GATOR_PERF_SOFTWARE && counter)
        find_software_code(event, counter);
    if (source->kind == GATOR_MALI)
        gator_mali_mark_event(event, counter);
    else if (source->kind != GATOR_UNCOUNTED)
        mark_for_perf(source, event);
    else if (event->catalog->backend_name && !event->unavailable)
        event->unavailable = "only gator itself can count it";
}
