/* Adreno generations, 6 for a6xx, as the files spell them. 0 stands for none. */
#ifndef CATALOGS_ADRENO_GENERATION_H
#define CATALOGS_ADRENO_GENERATION_H

#include <stdint.h>

enum {
    GENERATION_LIMIT = 10,     /* a generation is one digit */
    GENERATION_NAME_LENGTH = 4 /* "a6xx" */
};

/* A bit per generation. */
struct generation_set {
    uint16_t covered;
    uint16_t named; /* spelt out, not just swept up by a range */
};

/* Of a text that is "A6XX", in either case. */
unsigned generation_parse(const char *text);
/* Of a name that starts with "a6xx_", in either case. */
unsigned generation_of_prefix(const char *name);
/* Reads a `variants` attribute: words such as A6XX, A6XX-A7XX and A7XX-. Others cover nothing. */
struct generation_set generation_parse_variants(const char *variants);
/* The generation whose XML file and domain hold this one's registers. */
unsigned generation_of_registers(unsigned generation);

#endif
