/* Counts by submitting the selects to the GPU and reading its counters from device memory. */
#ifndef BACKENDS_ADRENO_REGISTERS_H
#define BACKENDS_ADRENO_REGISTERS_H

#include "backends/adreno/gpu.h"

struct adreno_registers;

/* `fd` is the render node, which keeps the GPU awake until it is closed. NULL if every item was
 * refused. */
struct adreno_registers *adreno_registers_open(const struct adreno_gpu *gpu, int fd,
                                               const struct batch *batch, struct verdict *verdicts);
/* Adds the counts since the last read to the items' readings, and sets their states. */
void adreno_registers_read(struct adreno_registers *registers, uint64_t elapsed_ns,
                           struct reading *readings);
uint64_t adreno_registers_longest_gap_ns(const struct adreno_registers *registers);
/* Puts back what the registers held. */
void adreno_registers_close(struct adreno_registers *registers);

#endif
