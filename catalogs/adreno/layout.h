/* Mesa's *_perfcntrs.json: a chip's groups, with their slots and the names of their registers. */
#ifndef CATALOGS_ADRENO_LAYOUT_H
#define CATALOGS_ADRENO_LAYOUT_H

#include "catalogs/adreno/chip.h"
#include "catalogs/json.h"

struct layout {
    struct json json;
    const json_t *groups;
    unsigned generation;
};

bool layout_open(struct layout *layout, const struct document *document, struct error *error);
void layout_close(struct layout *layout);
/* Adds the groups. What the chip's XML lacks is first looked for beside the JSON. */
void layout_add_groups(struct layout *layout, struct chip *chip);

#endif
