#include "catalogs/oprofile/plain.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "catalogs/cpu_event.h"
#include "catalogs/oprofile/masks.h"
#include "catalogs/oprofile/model.h"

enum { MOST_MASKS = 8 };

struct builder {
    struct oprofile_reader *reader;
    struct oprofile_masks masks;
    bool has_mask_file;
    bool has_only_ids; /* the Pentium 4's events are too wide for the format */
    const char *arch;
    struct group *group;
};

/* The unit masks of one event. */
struct mask_list {
    const struct oprofile_mask *items[MOST_MASKS];
    size_t count;
};

static bool find_masks(struct builder *builder, const struct oprofile_event *source,
                       struct mask_list *list)
{
    for (char *names = source->masks; names;) {
        const char *name = strsep(&names, ",");
        const struct oprofile_mask *mask = oprofile_masks_find(&builder->masks, name);
        if (!mask)
            return oprofile_warn(
                builder->reader, source->line, "%s cannot be counted: its unit mask '%s' is %s",
                source->name, name,
                builder->has_mask_file ? "not in the file unit_masks"
                                       : "in the file unit_masks, which is not beside this one");
        if (list->count == MOST_MASKS)
            return oprofile_warn(builder->reader, source->line,
                                 "%s cannot be counted: past the limit of %d unit masks",
                                 source->name, MOST_MASKS);
        list->items[list->count++] = mask;
    }
    return true;
}

/* Every mask has its default, but for the one at `position` if `choice` is given. */
static struct oprofile_bits combine(const struct mask_list *list, size_t position,
                                    const struct oprofile_entry *choice)
{
    struct oprofile_bits all = {0};
    for (size_t i = 0; i < list->count; i++) {
        const struct oprofile_bits *bits =
            choice && i == position ? &choice->bits : &list->items[i]->standard.bits;
        all.umask |= bits->umask;
        all.cmask |= bits->cmask;
        all.edge |= bits->edge;
        all.inv |= bits->inv;
        all.any |= bits->any;
    }
    return all;
}

static void encode(const struct builder *builder, struct event *event, struct oprofile_bits bits)
{
    /* OProfile's codes have 32 bits, so POWER keeps the next eight in the unit mask. */
    if (text_is(builder->arch, "powerpc")) {
        event->code |= bits.umask << 32;
        bits.umask = 0;
    }
    struct cpu_terms terms = {0};
    cpu_terms_add(&terms, "event", event->code);
    cpu_terms_add(&terms, "umask", bits.umask);
    cpu_terms_add(&terms, "cmask", bits.cmask);
    cpu_terms_add(&terms, "inv", bits.inv);
    cpu_terms_add(&terms, "edge", bits.edge);
    cpu_terms_add(&terms, "any", bits.any);
    catalog_set(event->catalog, &event->attributes, "terms", terms.text);
    if (cpu_code_is_whole(builder->arch) && !bits.umask) {
        event->placements->has_config = true;
        event->placements->config = event->code;
    }
}

static void place(const struct builder *builder, const struct oprofile_event *source,
                  struct event *event)
{
    event->has_code = true;
    event->code = source->number;
    if (source->filter)
        catalog_set(event->catalog, &event->attributes, "filter", source->filter);
    struct placement *placement = catalog_add_placement(event, builder->group->pool);
    placement->slots = source->slots;
    placement->pmu = cpu_core_pmu(builder->arch);
}

static void add_options(const struct builder *builder, const struct oprofile_event *source,
                        const struct event *parent, const struct mask_list *list, size_t position)
{
    const struct oprofile_mask *mask = list->items[position];
    for (size_t i = 0; i < mask->entry_count && !parent->catalog->overflowed; i++) {
        const struct oprofile_entry *entry = &mask->entries[i];
        char value[24];
        snprintf(value, sizeof value, "0x%02" PRIx64, entry->bits.umask);
        struct event *option = catalog_add_option(parent, entry->name ? entry->name : value);
        place(builder, source, option);
        option->description = *entry->description ? entry->description : parent->description;
        option->keywords = parent->description;
        encode(builder, option, combine(list, position, entry));
    }
}

static void add_event(struct builder *builder, const struct oprofile_event *source)
{
    struct event *event = catalog_add_event(builder->group, source->name);
    place(builder, source, event);
    event->description = catalog_text(event->catalog, source->description);
    struct mask_list list = {0};
    if (source->ext) {
        event->unavailable =
            catalog_format(event->catalog, "it is sampled by %s, not counted", source->ext);
        return;
    }
    if (builder->has_only_ids) {
        event->unavailable = "its number is OProfile's own, not the processor's code";
        return;
    }
    if (!find_masks(builder, source, &list)) {
        event->unavailable = "its unit mask is not known";
        return;
    }
    if (!*event->description && list.count)
        event->description = list.items[0]->standard.description;
    encode(builder, event, combine(&list, 0, NULL));
    for (size_t i = 0; i < list.count; i++) {
        if (!list.items[i]->mandatory)
            add_options(builder, source, event, &list, i);
    }
}

void oprofile_plain_add(struct oprofile_reader *reader, const struct oprofile_events *events,
                        const struct document *unit_masks)
{
    struct catalog *catalog = reader->catalog;
    const char *model = attributes_get(&catalog->attributes, "model");
    struct builder builder = {.reader = reader,
                              .masks = oprofile_masks_read(reader, unit_masks),
                              .has_mask_file = unit_masks,
                              .has_only_ids = text_is(model, "p4") || text_is(model, "p4-ht"),
                              .arch = attributes_get(&catalog->attributes, "arch"),
                              .group = catalog_add_group(catalog, "core")};
    struct pool *pool = catalog_add_pool(catalog, "core", oprofile_model_slots(catalog, events));
    pool->kernel_picks = true;
    if (oprofile_model_power(catalog))
        cpu_name_power_slots(pool);
    builder.group->pool = pool;
    builder.group->description = "Events of the processor's cores.";
    for (size_t i = 0; i < events->count && !catalog->overflowed; i++)
        add_event(&builder, &events->items[i]);
    oprofile_masks_free(&builder.masks);
}
