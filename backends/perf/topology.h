/* Which CPUs there are, and where they sit. */
#ifndef BACKENDS_PERF_TOPOLOGY_H
#define BACKENDS_PERF_TOPOLOGY_H

#include "core/cpu_list.h"

/* The CPUs that can be counted on now. */
void perf_topology_online(struct cpu_list *online, const char *sysroot);
/* 0 if the kernel does not say. */
unsigned perf_topology_package(const char *sysroot, int cpu);
/* Keeps the first CPU of each package, or of each die where a package has several. */
void perf_topology_keep_one_per_package(struct cpu_list *cpus, const char *sysroot);

#endif
