/* The `unit_masks` file. */
#ifndef CATALOGS_OPROFILE_MASKS_H
#define CATALOGS_OPROFILE_MASKS_H

#include "catalogs/oprofile/lines.h"

/* What a unit mask adds to an event's code. */
struct oprofile_bits {
    uint64_t umask, cmask;
    bool edge, inv, any;
};

struct oprofile_entry {
    const char *name; /* NULL if it has none */
    const char *description;
    struct oprofile_bits bits;
};

struct oprofile_mask {
    const struct oprofile_line *line;
    const char *default_text;
    bool mandatory; /* it offers no choice */
    bool usable;
    struct oprofile_entry standard; /* the default */
    struct oprofile_entry *entries;
    size_t entry_count;
};

struct oprofile_masks {
    struct oprofile_mask *items;
    size_t count;
    json_t *index;
};

/* `document` may be NULL, for no masks. */
struct oprofile_masks oprofile_masks_read(struct oprofile_reader *reader,
                                          const struct document *document);
void oprofile_masks_free(struct oprofile_masks *masks);
/* NULL if there is none. `zero` needs no file. */
const struct oprofile_mask *oprofile_masks_find(const struct oprofile_masks *masks,
                                                const char *name);

#endif
