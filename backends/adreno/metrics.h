/* The metrics of a6xx and a7xx. They are added on loading, so that upstream's files get them too.
 */
#ifndef BACKENDS_ADRENO_METRICS_H
#define BACKENDS_ADRENO_METRICS_H

#include "backends/adreno/chip.h"

/* `chip` is NULL while the hardware is absent. */
void adreno_metrics_add(struct catalog *catalog, unsigned generation,
                        const struct adreno_chip *chip);

#endif
