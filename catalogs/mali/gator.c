/* Not written yet: it recognises nothing. */
#include "catalogs/mali/gator.h"

static bool recognises(const struct document *document)
{
    (void)document;
    return false;
}

const struct format gator_format = {.name = "gator", .recognises = recognises};
