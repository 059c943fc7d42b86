#ifndef BACKENDS_ADRENO_DOCTOR_H
#define BACKENDS_ADRENO_DOCTOR_H

#include "backends/adreno/gpu.h"

/* Says what a GPU is and how it is read. Takes no slot and maps nothing. */
void adreno_diagnose(const struct adreno_gpu *gpu, const struct machine *machine,
                     struct report *report);

#endif
