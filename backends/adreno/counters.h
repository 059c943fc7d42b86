/* One open batch, read in whichever way its GPU allows. */
#ifndef BACKENDS_ADRENO_COUNTERS_H
#define BACKENDS_ADRENO_COUNTERS_H

#include "backends/adreno/gpu.h"

/* Whether anything could be counted, without touching the GPU. False with a refusal. */
bool adreno_may_count(const struct adreno_gpu *gpu, const struct machine *machine,
                      struct verdict *verdict);
void adreno_check(const struct adreno_gpu *gpu, const struct machine *machine,
                  const struct event *event, struct verdict *verdict);

struct counters *adreno_counters_open(const struct adreno_gpu *gpu, const struct machine *machine,
                                      const struct batch *batch, struct verdict *verdicts);
void adreno_counters_read(struct counters *counters, struct readings *readings);
void adreno_counters_close(struct counters *counters);

#endif
