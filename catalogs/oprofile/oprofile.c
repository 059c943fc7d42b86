/* Not written yet: it recognises nothing. */
#include "catalogs/oprofile/oprofile.h"

static bool recognises(const struct document *document)
{
    (void)document;
    return false;
}

const struct format oprofile_format = {.name = "oprofile", .recognises = recognises};
