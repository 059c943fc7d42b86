#include "catalogs/oprofile/masks.h"

#include <string.h>

static bool read_flags(char *list, struct oprofile_bits *bits)
{
    while (list) {
        const char *flag = strsep(&list, ",");
        if (text_is(flag, "edge"))
            bits->edge = true;
        else if (text_is(flag, "inv"))
            bits->inv = true;
        else if (text_is(flag, "any"))
            bits->any = true;
        else if (*flag && !text_is(flag, "pebs") &&
                 !(text_starts_with(flag, "cmask=") &&
                   oprofile_hex(flag + strlen("cmask="), &bits->cmask)))
            return false;
    }
    return true;
}

static bool read_entry(struct oprofile_reader *reader, const struct oprofile_line *line,
                       struct oprofile_mask *mask)
{
    char *text = line->text;
    const char *value = oprofile_next_word(&text);
    struct oprofile_entry entry = {0};
    if (!oprofile_hex(value, &entry.bits.umask))
        return oprofile_warn(reader, line, "unit mask value '%.80s' is not hex; line skipped",
                             value);
    if (text_starts_with(text, "extra:")) {
        if (!read_flags(oprofile_next_word(&text) + strlen("extra:"), &entry.bits))
            return oprofile_warn(reader, line,
                                 "'extra:' takes edge, inv, any, pebs and cmask=HEX; line skipped");
        entry.name = *text ? oprofile_next_word(&text) : NULL;
    }
    entry.description = catalog_text(reader->catalog, text);
    mask->entries = arena_append(&reader->scratch, mask->entries, mask->entry_count, sizeof entry);
    mask->entries[mask->entry_count++] = entry;
    return true;
}

static bool read_header(struct oprofile_reader *reader, const struct oprofile_line *line,
                        struct oprofile_masks *masks)
{
    enum { NAME, TYPE, DEFAULT, KEYS };
    static const char *const keys[KEYS] = {"name", "type", "default"};
    char *values[KEYS] = {0};
    char *text = line->text;
    if (!oprofile_take_fields(reader, line, &text, keys, KEYS, values))
        return false;
    if (!values[NAME] || !values[TYPE] || !values[DEFAULT])
        return oprofile_warn(reader, line, "a unit mask needs name:, type: and default:");
    if (json_object_get(masks->index, values[NAME]))
        return oprofile_warn(reader, line, "unit mask '%s' is defined already; the first counts",
                             values[NAME]);
    oprofile_index_set(masks->index, values[NAME], masks->count);
    masks->items = arena_append(&reader->scratch, masks->items, masks->count, sizeof *masks->items);
    masks->items[masks->count++] =
        (struct oprofile_mask){.line = line,
                               .default_text = values[DEFAULT],
                               .mandatory = text_is(values[TYPE], "mandatory")};
    return true;
}

/* A number need not be an entry's: the default of a bitmask is often several of them together. */
static void find_default(struct oprofile_reader *reader, struct oprofile_mask *mask)
{
    mask->standard.description = "";
    mask->usable = text_to_u64(mask->default_text, &mask->standard.bits.umask);
    for (size_t i = 0; i < mask->entry_count; i++) {
        const struct oprofile_entry *entry = &mask->entries[i];
        if (text_is(entry->name, mask->default_text) ||
            (mask->usable && entry->bits.umask == mask->standard.bits.umask)) {
            mask->standard = *entry;
            mask->usable = true;
            return;
        }
    }
    if (!mask->usable)
        oprofile_warn(reader, mask->line, "default '%s' is neither a number nor an entry's name",
                      mask->default_text);
}

struct oprofile_masks oprofile_masks_read(struct oprofile_reader *reader,
                                          const struct document *document)
{
    struct oprofile_masks masks = {.index = memory_check(json_object())};
    if (!document)
        return masks;
    struct oprofile_lines lines = oprofile_lines_read(reader, document, "unit_masks");
    bool in_mask = false;
    for (size_t i = 0; i < lines.count; i++) {
        const struct oprofile_line *line = &lines.items[i];
        if (line->text[0] == '#')
            continue;
        /* Editors turn the tab before an entry into blanks, or drop it. */
        bool is_header = line->text[strcspn(line->text, ": \t")] == ':';
        if (is_header)
            in_mask = read_header(reader, line, &masks);
        else if (in_mask && masks.items)
            read_entry(reader, line, &masks.items[masks.count - 1]);
        else
            oprofile_warn(reader, line, "not inside a unit mask; line skipped");
    }
    for (size_t i = 0; i < masks.count; i++)
        find_default(reader, &masks.items[i]);
    return masks;
}

void oprofile_masks_free(struct oprofile_masks *masks)
{
    json_decref(masks->index);
}

const struct oprofile_mask *oprofile_masks_find(const struct oprofile_masks *masks,
                                                const char *name)
{
    static const struct oprofile_mask zero = {
        .mandatory = true, .usable = true, .standard.description = ""};
    size_t position;
    if (oprofile_index_get(masks->index, name, &position))
        return masks->items[position].usable ? &masks->items[position] : NULL;
    return text_is(name, "zero") ? &zero : NULL;
}
