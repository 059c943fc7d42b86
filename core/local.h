/* The source that counts on this machine. */
#ifndef CORE_LOCAL_H
#define CORE_LOCAL_H

#include "core/source.h"

struct source local_source(void);

#endif
