#ifndef CATALOGS_OPROFILE_OPROFILE_H
#define CATALOGS_OPROFILE_OPROFILE_H

#include "catalogs/format.h"

extern const struct format oprofile_format;

#endif
