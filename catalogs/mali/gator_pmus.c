#include "catalogs/mali/gator_pmus.h"

#include <string.h>

enum { HIGHEST_CPUID = 0xfffff };

static void add_cpuid(struct element element, const char *name, struct pmu_set *set)
{
    uint64_t cpuid;
    if (!element_hex(element, name, &cpuid) || cpuid > HIGHEST_CPUID) {
        element_reject(element, name, "an implementer and part number, written like 0x41d03");
        return;
    }
    set->cpuids =
        arena_append(&element.catalog->arena, set->cpuids, set->cpuid_count, sizeof *set->cpuids);
    set->cpuids[set->cpuid_count++] = (uint32_t)cpuid;
}

static void add_name(struct catalog *catalog, const char *id, struct pmu_set *set)
{
    char *name = arena_copy(&catalog->arena, id);
    if (text_ends_with(name, "%d"))
        name[strlen(name) - strlen(text_ends_with(name, "_%d") ? "_%d" : "%d")] = '\0';
    /* The old form repeats a PMU on the next line for each further cpuid. */
    if (set->name_count && text_is(set->names[set->name_count - 1], name))
        return;
    set->names = arena_append(&catalog->arena, set->names, set->name_count, sizeof *set->names);
    set->names[set->name_count++] = name;
}

static void read_pmu(struct gator_pmus *pmus, struct element pmu)
{
    struct catalog *catalog = pmu.catalog;
    const char *id = element_text_or(pmu, "id", element_text(pmu, "pmnc_name"));
    if (!id) {
        element_reject(pmu, "id", "a name");
        return;
    }
    bool uncore = !xml_is(pmu.node, "pmu");
    const char *core_name = element_text_or(pmu, "core_name", id);
    const char *set_name =
        element_text_or(pmu, "counter_set", xml_is(pmu.node, "uncore_pmu") ? core_name : id);
    unsigned slot_count = 0;
    element_slot_count(pmu, "pmnc_counters", &slot_count);

    struct pmu_set *set = map_find(&pmus->sets, set_name);
    if (!set) {
        set = arena_new(&catalog->arena, 1, sizeof *set);
        *set = (struct pmu_set){.uncore = uncore, .slot_count = slot_count};
        map_add(&pmus->sets, set_name, set);
    }
    if (set->slot_count != slot_count)
        set->slot_count = 0;
    add_name(catalog, id, set);
    if (element_text(pmu, "cpuid"))
        add_cpuid(pmu, "cpuid", set);
    for (const xmlNode *child = xml_first(pmu.node, "cpuid"); child;
         child = xml_next(child, "cpuid"))
        add_cpuid(element_at(pmu, child), "id", set);

    struct group *group = catalog_add_group(catalog, set->names[set->name_count - 1]);
    group->label = core_name;
    group->description = catalog_format(catalog, "Counts the events of the set %s_cnt", set_name);
    group->pool = catalog_add_pool(catalog, group->name, slot_count);
}

void gator_pmus_read(struct gator_pmus *pmus, struct element list)
{
    *pmus = (struct gator_pmus){list.path, list.catalog, {0}};
    list.catalog->title = "Arm PMUs";
    for (const xmlNode *node = xml_first(list.node, NULL); node; node = xml_next(node, NULL)) {
        if (xml_is(node, "pmu") || xml_is(node, "uncore_pmu") || xml_is(node, "smmuv3"))
            read_pmu(pmus, element_at(list, node));
    }
}

void gator_pmus_close(struct gator_pmus *pmus)
{
    map_free(&pmus->sets);
}

const struct pmu_set *gator_pmus_find(const struct gator_pmus *pmus, const char *id)
{
    return pmus && id ? map_find(&pmus->sets, id) : NULL;
}
