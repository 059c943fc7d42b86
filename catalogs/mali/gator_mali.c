#include "catalogs/mali/gator_mali.h"

#include <string.h>

#include "catalogs/mali/product.h"

/* A counter that ends in '_' is followed by its index. */
static const struct traced {
    const char *counter, *source, *tracepoint, *index;
} traced_events[] = {
    {"fragment", "job_slot", "mali:mali_job_slots_event", "0"},
    {"vertex", "job_slot", "mali:mali_job_slots_event", "1"},
    {"opencl", "job_slot", "mali:mali_job_slots_event", "2"},
    {"MMU_AS_", "address_space", "mali:mali_mmu_as_in_use", NULL},
    {"MMU_PAGE_FAULT_", "page_faults", "mali:mali_page_fault_insert_pages", NULL},
    {"TOTAL_ALLOC_PAGES", "allocated_pages", "mali:mali_total_alloc_pages_change", NULL},
    {"PM_SHADER_", "shader_power", "mali:mali_pm_status", NULL},
    {"PM_TILER_", "tiler_power", "mali:mali_pm_status", NULL},
    {"PM_L2_", "l2_power", "mali:mali_pm_status", NULL},
};

const char *gator_mali_product(struct catalog *catalog, const char *name)
{
    char *product = arena_copy(&catalog->arena, name + strlen(GATOR_MALI_PREFIX));
    product[strcspn(product, "_")] = '\0';
    bool other_driver = product[0] == '4' || (product[0] == 'V' && !text_is(product, "Valhall"));
    return *product && !other_driver ? product : NULL;
}

static bool find_traced(const char *name, struct traced *found)
{
    for (size_t i = 0; i < COUNT_OF(traced_events); i++) {
        *found = traced_events[i];
        if (!text_starts_with(name, found->counter))
            continue;
        const char *rest = name + strlen(found->counter);
        uint64_t index;
        bool indexed = text_ends_with(found->counter, "_");
        if (indexed)
            found->index = rest;
        if (indexed ? text_to_u64(rest, &index) : !*rest)
            return true;
    }
    return false;
}

static void mark_traced(struct event *event, const struct traced *traced)
{
    catalog_set(event->catalog, &event->attributes, "source", traced->source);
    catalog_set(event->catalog, &event->attributes, "tracepoint", traced->tracepoint);
    if (traced->index)
        catalog_set(event->catalog, &event->attributes, "index", traced->index);
    /* Older files leave out the class of this total, which would make it a rate. */
    if (text_is(traced->source, "allocated_pages"))
        event->kind = EVENT_LEVEL;
    /* They also leave out the multiplier of the power shares, which are percentages already. */
    if (text_ends_with(traced->source, "_power") && text_is(event->unit, "%"))
        event->scale = 1;
    if (text_ends_with(traced->counter, "PAGES") || text_is(traced->source, "page_faults"))
        event->unit = "pages";
}

void gator_mali_mark_event(struct event *event, const char *counter)
{
    struct catalog *catalog = event->catalog;
    if (!counter)
        return;
    const char *end =
        text_starts_with(counter, GATOR_MALI_PREFIX) ? strchr(counter + strlen("ARM_"), '_') : NULL;
    const char *name = end ? end + 1 : counter;
    catalog_set(catalog, &event->attributes, "counter", name);

    struct traced traced;
    const char *block = mali_block_named(event->group->label);
    if (find_traced(name, &traced)) {
        mark_traced(event, &traced);
    } else if (block) {
        catalog_set(catalog, &event->attributes, "block", block);
        catalog_set(catalog, &event->group->attributes, "block", block);
    }
}
