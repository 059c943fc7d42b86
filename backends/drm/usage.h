/* Adds a GPU's clients up, for the device and for each process. */
#ifndef BACKENDS_DRM_USAGE_H
#define BACKENDS_DRM_USAGE_H

#include "backends/drm/gpus.h"

struct counters *drm_usage_open(const struct drm_gpu *gpu, const struct batch *batch,
                                uint64_t now_ns) NEVER_NULL;
/* The first readings are the device's, one for each item. Those of each process follow. */
void drm_usage_read(struct counters *counters, struct readings *readings, uint64_t now_ns);
void drm_usage_close(struct counters *counters);

#endif
