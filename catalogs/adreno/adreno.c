/* Not written yet: it recognises nothing. */
#include "catalogs/adreno/adreno.h"

static bool recognises(const struct document *document)
{
    (void)document;
    return false;
}

const struct format adreno_format = {.name = "adreno", .recognises = recognises};
