/* What each word of the panfrost model's dumps counts in a second at full load. */
#ifndef TESTS_DEVICES_MALI_RATES_H
#define TESTS_DEVICES_MALI_RATES_H

#include <math.h>

#define MALI_MODEL_HZ 600000000

enum model_block { MODEL_JOB_MANAGER, MODEL_TILER, MODEL_SLICE, MODEL_CORE };

/* No two are alike. `unit` is a slice's number or a core's position. */
static inline double mali_model_rate(unsigned product, enum model_block block, unsigned unit,
                                     unsigned word)
{
    static const double first[] = {540e6, 150e6, 120e6, 330e6};
    double rate = first[block] * pow(block == MODEL_JOB_MANAGER ? 0.93 : 0.97, word - 4);
    /* This one counts fragment tasks, each a thousand pixels. */
    if (block == MODEL_JOB_MANAGER && word == (product == 0x720 ? 7 : 9))
        return rate / 1000;
    return rate * (1 - 0.0013 * unit);
}

#endif
