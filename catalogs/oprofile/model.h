/* Which processor an OProfile file is for. The files do not say, so their place has to. */
#ifndef CATALOGS_OPROFILE_MODEL_H
#define CATALOGS_OPROFILE_MODEL_H

#include "catalogs/oprofile/events.h"

struct oprofile_power {
    const char *folder, *name, *title;
    const char *versions; /* the upper half of the PVR, as a pattern */
    unsigned slot_count;
    bool (*code)(uint64_t mmcr1, unsigned counter, uint64_t *code); /* NULL if not known */
};

/* A catalog for the events file at `path`, named and marked by its folder if that is in a tree. */
struct catalog *oprofile_model_catalog(const char *path) NEVER_NULL;
/* For a file outside its tree: marks the catalog with what the content gives away. */
void oprofile_model_infer(struct catalog *catalog, const struct oprofile_events *events);
/* Marks the catalog as being for the model with this folder name. */
void oprofile_model_set(struct catalog *catalog, const char *arch, const char *folder);
/* NULL unless the catalog is for a known POWER model. */
const struct oprofile_power *oprofile_model_power(const struct catalog *catalog);
/* How many counters there are; 0 if that is not known. */
unsigned oprofile_model_slots(const struct catalog *catalog, const struct oprofile_events *events);

#endif
