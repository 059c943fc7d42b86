/* Turns the register names of a group in the JSON into each slot's offsets. */
#ifndef CATALOGS_ADRENO_REGISTERS_H
#define CATALOGS_ADRENO_REGISTERS_H

#include <jansson.h>

#include "catalogs/adreno/chip.h"

enum registers_result {
    REGISTERS_FOUND,
    REGISTERS_NO_SOURCE, /* no XML describes the chip, and the built-in offsets do not hold */
    REGISTERS_FAULTY,    /* the error says why */
};

/* Sets all of a pool's register lists, or none. */
enum registers_result registers_resolve(const struct chip *chip, const json_t *group,
                                        struct pool *pool, struct error *error);

#endif
