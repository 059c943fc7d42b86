/* From a POWER group's control register, MMCR1, to the raw code that the kernel takes for one of
 * its events. `counter` is counted from 0. False if the processor has no such counter. */
#ifndef CATALOGS_OPROFILE_POWER_CODE_H
#define CATALOGS_OPROFILE_POWER_CODE_H

#include <stdbool.h>
#include <stdint.h>

bool oprofile_power6_code(uint64_t mmcr1, unsigned counter, uint64_t *code);
bool oprofile_power7_code(uint64_t mmcr1, unsigned counter, uint64_t *code);

#endif
