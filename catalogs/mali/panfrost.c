/* Not written yet: it recognises nothing. */
#include "catalogs/mali/panfrost.h"

static bool recognises(const struct document *document)
{
    (void)document;
    return false;
}

const struct format panfrost_format = {.name = "panfrost", .recognises = recognises};
