/* Fits a catalog that has just been loaded to its GPU. */
#ifndef BACKENDS_ADRENO_COMPLETE_H
#define BACKENDS_ADRENO_COMPLETE_H

#include "backends/adreno/gpu.h"

/* 0 if the catalog does not say. */
unsigned adreno_catalog_generation(const struct catalog *catalog);
/* `gpu` is NULL while the hardware is absent. */
void adreno_complete(struct catalog *catalog, const struct adreno_gpu *gpu);

#endif
