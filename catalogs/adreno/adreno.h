#ifndef CATALOGS_ADRENO_ADRENO_H
#define CATALOGS_ADRENO_ADRENO_H

#include "catalogs/format.h"

extern const struct format adreno_format;

#endif
