#include "catalogs/oprofile/groups.h"

#include <stdio.h>

#include "catalogs/cpu_event.h"
#include "catalogs/oprofile/model.h"

struct numbered_group {
    struct group *group;
    const struct oprofile_line *first_line;
    uint64_t slots_filled;
};

struct builder {
    struct oprofile_reader *reader;
    struct pool *pool;
    struct numbered_group *groups;
    size_t group_count;
    json_t *index; /* by number */
};

static struct numbered_group *find_group(struct builder *builder,
                                         const struct oprofile_event *source)
{
    char number[16];
    snprintf(number, sizeof number, "%u", source->group);
    size_t position;
    if (oprofile_index_get(builder->index, number, &position))
        return &builder->groups[position];

    struct catalog *catalog = builder->reader->catalog;
    const char *name = source->group_name ? source->group_name
                       : source->group    ? catalog_format(catalog, "group%s", number)
                                          : "Default";
    struct group *group = catalog_add_group(catalog, name);
    group->pool = builder->pool;
    if (source->group) {
        group->label = catalog_format(catalog, "%s %s", number, name);
        group->setting = (struct setting){"group", source->group};
    }
    if (source->group_title)
        group->description = catalog_text(catalog, source->group_title);
    oprofile_index_set(builder->index, number, builder->group_count);
    builder->groups = arena_append(&builder->reader->scratch, builder->groups, builder->group_count,
                                   sizeof *builder->groups);
    builder->groups[builder->group_count] = (struct numbered_group){group, source->line, 0};
    return &builder->groups[builder->group_count++];
}

static void place(struct event *event, const struct group *group,
                  const struct oprofile_event *source)
{
    struct placement *placement = catalog_add_placement(event, group->pool);
    placement->slots = source->slots;
    placement->pmu = cpu_core_pmu("powerpc");
    placement->has_config = source->has_code;
    placement->config = source->code;
    if (source->group)
        catalog_add_setting(event->catalog, placement, "group", source->group);
    if (!event->has_code) {
        event->has_code = source->has_code;
        event->code = source->code;
    }
}

/* NAME_GRPn, which has only that group's placements. */
static struct event *find_variant(const struct event *event, struct group *group,
                                  const struct oprofile_event *source)
{
    const char *name = catalog_format(event->catalog, "%s_GRP%u", event->name, source->group);
    struct event *variant = catalog_find_event(event->catalog, name);
    if (variant && variant->parent == event)
        return variant;
    struct event unplaced = *event;
    unplaced.placement_count = 0;
    unplaced.has_code = false;
    unplaced.group = group;
    unplaced.group_count = 1;
    variant = catalog_add_variant(&unplaced, name);
    variant->parent = event;
    return variant;
}

static bool add_line(struct builder *builder, const struct oprofile_event *source)
{
    if (source->group && source->slots & (source->slots - 1))
        return oprofile_warn(builder->reader, source->line,
                             "%s: an event of a group has one counter; line skipped", source->name);
    struct numbered_group *numbered = find_group(builder, source);
    if (source->group && numbered->slots_filled & source->slots)
        return oprofile_warn(builder->reader, source->line,
                             "%s: group %u has an event on this counter already; line skipped",
                             source->name, source->group);
    numbered->slots_filled |= source->slots;

    struct group *group = numbered->group;
    struct event *event = catalog_find_event(group->catalog, source->name);
    if (event && !event->parent) {
        catalog_share_event(group, event);
    } else {
        event = catalog_add_event(group, source->name);
        event->description = catalog_text(group->catalog, source->description);
    }
    place(event, group, source);
    if (source->group)
        place(find_variant(event, group, source), group, source);
    return true;
}

/* Every file has CYCLES outside the groups, as the profiler's default. It is PM_CYC. */
static void add_ungrouped(struct builder *builder, const struct oprofile_event *source)
{
    struct catalog *catalog = builder->reader->catalog;
    const struct event *cycles = catalog_find_event(catalog, "PM_CYC");
    if (cycles && text_is(source->name, "CYCLES") && !catalog_find_event(catalog, source->name))
        catalog_add_variant(cycles, source->name)->description =
            catalog_text(catalog, source->description);
    else
        add_line(builder, source);
}

static void warn_if_cut_off(const struct builder *builder, const struct numbered_group *numbered)
{
    const struct group *group = numbered->group;
    if (group->setting.name && numbered->slots_filled != pool_usable_slots(builder->pool))
        oprofile_warn(builder->reader, numbered->first_line,
                      "group %u (%s) is cut off: it has %d of %u events",
                      (unsigned)group->setting.value, group->name,
                      __builtin_popcountll(numbered->slots_filled), builder->pool->slot_count);
}

void oprofile_groups_add(struct oprofile_reader *reader, const struct oprofile_events *events)
{
    struct catalog *catalog = reader->catalog;
    struct builder builder = {
        .reader = reader,
        .pool = catalog_add_pool(catalog, "core", oprofile_model_slots(catalog, events)),
        .index = memory_check(json_object())};
    cpu_name_power_slots(builder.pool);
    for (size_t i = 0; i < events->count && !catalog->overflowed; i++) {
        if (events->items[i].group)
            add_line(&builder, &events->items[i]);
    }
    for (size_t i = 0; i < events->count && !catalog->overflowed; i++) {
        if (!events->items[i].group)
            add_ungrouped(&builder, &events->items[i]);
    }
    for (size_t i = 0; i < builder.group_count; i++)
        warn_if_cut_off(&builder, &builder.groups[i]);
    json_decref(builder.index);
}
