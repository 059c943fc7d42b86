#ifndef CATALOGS_MALI_PANFROST_H
#define CATALOGS_MALI_PANFROST_H

#include "catalogs/format.h"

extern const struct format panfrost_format;

#endif
