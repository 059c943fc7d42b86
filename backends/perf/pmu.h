/* The counting units that sysfs lists, and how their terms become configuration words. */
#ifndef BACKENDS_PERF_PMU_H
#define BACKENDS_PERF_PMU_H

#include "core/catalog.h"

enum { PERF_CONFIG_WORDS = 4, PERF_SYSFS_VALUE_SIZE = 4096 };

/* "config", "config1" and so on. */
extern const char *const perf_config_names[PERF_CONFIG_WORDS];

struct perf_pmu {
    const char *name, *folder;
    uint32_t type;
    const char *cpumask;     /* of a unit outside the cores: the CPUs to open it on; else NULL */
    const char *cpus;        /* the CPUs of its kind, if there are several kinds; else NULL */
    const struct pool *pool; /* of a core PMU; else NULL */
};

struct perf_pmus {
    struct perf_pmu *items;
    size_t count, core_count;
};

/* Leaves out the PMUs that have nothing to count. `owner` holds the memory and the pools. */
void perf_pmus_scan(struct perf_pmus *pmus, const char *sysroot, struct catalog *owner);
const struct perf_pmu *perf_pmus_find(const struct perf_pmus *pmus, const char *name);

/* Encodes `term[=value],...` through the PMU's format files. A term may name one of its events. */
bool perf_pmu_encode(const struct perf_pmu *pmu, const char *terms,
                     uint64_t config[PERF_CONFIG_WORDS], struct error *error);
/* The names of its terms, as "cmask, edge, event". */
void perf_pmu_list_terms(const struct perf_pmu *pmu, char *text, size_t size);
/* Reads `r003c`. */
bool perf_raw_code(const char *text, uint64_t *code);

#endif
