/* A Mali GPU as its registers describe it, whichever driver reads them out. */
#ifndef BACKENDS_MALI_GPU_H
#define BACKENDS_MALI_GPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mali_gpu {
    uint64_t product; /* bits 31:16 of GPU_ID; 0 while the GPU is unknown */
    uint64_t shader_present, l2_present, l2_features, mem_features;
};

/* "Mali G52", or "Mali 0xa867" for one that is not known. */
void mali_gpu_name(const struct mali_gpu *gpu, char *name, size_t size);
/* Whether it is among product ids that are separated by commas and end at a blank. */
bool mali_gpu_is_among(const struct mali_gpu *gpu, const char *ids);
/* Whether its dumps have the old layout, with eight blocks for each core group. */
bool mali_gpu_has_core_groups(const struct mali_gpu *gpu);
unsigned mali_gpu_slices(const struct mali_gpu *gpu);
/* A constant for formulas. False if there is none of that name, or it is not known. */
bool mali_gpu_constant(const struct mali_gpu *gpu, const char *name, double *value);

#endif
