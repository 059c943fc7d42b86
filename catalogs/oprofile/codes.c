#include "catalogs/oprofile/codes.h"

#include <inttypes.h>
#include <stdio.h>

#include "catalogs/native/native.h"
#include "catalogs/oprofile/model.h"

struct id_key {
    char text[20];
};

/* The two files pad the same id differently. */
static struct id_key key_of(uint64_t id)
{
    struct id_key key;
    snprintf(key.text, sizeof key.text, "%" PRIx64, id);
    return key;
}

static bool read_mapping(struct oprofile_reader *reader, const struct oprofile_line *line,
                         uint64_t *id, uint64_t *mmcr1)
{
    enum { EVENT, MMCR0, MMCR1, MMCRA, KEYS };
    static const char *const keys[KEYS] = {"event", "mmcr0", "mmcr1", "mmcra"};
    char *values[KEYS] = {0};
    char *text = line->text;
    if (!oprofile_take_fields(reader, line, &text, keys, KEYS, values))
        return false;
    /* Without mmcra, the line may have been cut off inside mmcr1. */
    return (values[EVENT] && values[MMCR1] && values[MMCRA] && oprofile_hex(values[EVENT], id) &&
            oprofile_hex(values[MMCR1], mmcr1)) ||
           oprofile_warn(reader, line,
                         "a mapping needs event:, mmcr1: and mmcra:, in hex; line skipped");
}

static void decode_mappings(struct oprofile_reader *reader, struct oprofile_events *events,
                            const struct document *document)
{
    struct oprofile_lines lines = oprofile_lines_read(reader, document, "event_mappings");
    uint64_t *registers = arena_new(&reader->scratch, lines.count, sizeof *registers);
    json_t *index = memory_check(json_object());
    for (size_t i = 0; i < lines.count; i++) {
        uint64_t id = 0;
        if (lines.items[i].text[0] != '#' &&
            read_mapping(reader, &lines.items[i], &id, &registers[i]))
            oprofile_index_set(index, key_of(id).text, i);
    }
    const struct oprofile_power *power = oprofile_model_power(reader->catalog);
    for (size_t i = 0; i < events->count; i++) {
        struct oprofile_event *event = &events->items[i];
        size_t position;
        if (!oprofile_index_get(index, key_of(event->number).text, &position))
            oprofile_warn(reader, event->line, "%s has no code: id 0x%" PRIx64 " is not in %s",
                          event->name, event->number, document->path);
        else if (power && power->code)
            event->has_code = power->code(registers[position],
                                          (unsigned)__builtin_ctzll(event->slots), &event->code);
    }
    json_decref(index);
}

static const struct placement *find_built_in(const struct catalog *built_in,
                                             const struct oprofile_event *event)
{
    const struct event *known = catalog_find_event(built_in, event->name);
    for (size_t i = 0; known && i < known->placement_count; i++) {
        const struct placement *placement = &known->placements[i];
        if (placement->slots == event->slots && placement->setting_count &&
            (!event->group || placement->settings->value == event->group))
            return placement;
    }
    return NULL;
}

/* Other models have a few events in the same group and counter too, so most lines have to match. */
static bool resembles(const struct catalog *built_in, const struct oprofile_events *events)
{
    size_t strangers = 0;
    for (size_t i = 0; i < events->count; i++)
        strangers += !find_built_in(built_in, &events->items[i]);
    return strangers <= events->count / 4 && events->slots_named <= built_in->pools[0]->slot_count;
}

static void copy_built_in(struct oprofile_reader *reader, const struct catalog *built_in,
                          struct oprofile_events *events)
{
    for (size_t i = 0; i < events->count; i++) {
        struct oprofile_event *event = &events->items[i];
        const struct placement *placement = find_built_in(built_in, event);
        event->has_code = placement && placement->has_config;
        if (event->has_code)
            event->code = placement->config;
        else
            oprofile_warn(reader, event->line,
                          "%s has no code: event_mappings is not beside this file, and the "
                          "built-in power6 catalog has no such event in this group and counter",
                          event->name);
    }
}

static bool is_power6(const struct catalog *catalog)
{
    const struct oprofile_power *power = oprofile_model_power(catalog);
    return power && text_is(power->folder, "power6");
}

void oprofile_codes_find(struct oprofile_reader *reader, struct oprofile_events *events,
                         const struct document *event_mappings)
{
    struct catalog *catalog = reader->catalog;
    const struct oprofile_line *first = events->items[0].line;
    bool unknown = !oprofile_model_power(catalog);
    struct catalog *built_in = NULL;
    if (unknown || (!event_mappings && is_power6(catalog))) {
        struct error error = {0};
        built_in = native_load_built_in("power6", &error);
        if (!built_in)
            oprofile_warn(reader, first, "%s", error.text);
    }
    if (unknown && built_in && built_in->pool_count && resembles(built_in, events))
        oprofile_model_set(catalog, "powerpc", "power6");

    if (event_mappings)
        decode_mappings(reader, events, event_mappings);
    else if (built_in && is_power6(catalog))
        copy_built_in(reader, built_in, events);
    else
        oprofile_warn(reader, first, "no codes are known: event_mappings is not beside this file");
    if (event_mappings && !oprofile_model_power(catalog))
        oprofile_warn(reader, first,
                      "no codes are known: to tell the processor, keep the files in a folder "
                      "named after it, such as power7");
    catalog_free(built_in);
}
