/* What the perf backend knows about the machine. It does not change after the probe. */
#ifndef BACKENDS_PERF_DRIVER_H
#define BACKENDS_PERF_DRIVER_H

#include "backends/perf/pmu.h"
#include "core/backend.h"

struct driver {
    const char *sysroot;
    struct device device;
    struct perf_pmus pmus;
    struct catalog *generic, *sysfs, *tracepoints; /* the library's */
};

#endif
