#ifndef CATALOGS_MALI_GATOR_H
#define CATALOGS_MALI_GATOR_H

#include "catalogs/format.h"

extern const struct format gator_format;

#endif
