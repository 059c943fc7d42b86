#include "backends/table.h"

#include "backends/perf/perf.h"
#include "backends/system/system.h"

const struct backend *const backend_table[] = {&perf_backend, &system_backend, NULL};
