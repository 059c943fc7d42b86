#include "backends/adreno/chip.h"

#include <inttypes.h>
#include <stdio.h>

enum { A740 = 0x43050a, A702 = 0x0700 };

/* By the chip id without its lowest byte, the patch level, unless that tells two models apart. */
static const struct known_chip {
    uint32_t id;
    const char *model;
    unsigned shader_cores;
} KNOWN[] = {
    {0x05000600, "506", 1},   {0x05000800, "508", 1}, {0x05010000, "510", 2},
    {0x05030000, "530", 4},   {0x06010000, "610", 1}, {0x06010500, "615", 1},
    {0x06010800, "618", 1},   {0x06010900, "619", 1}, {0x06030000, "630", 2},
    {0x06040000, "640", 2},   {0x06030500, "643", 2}, {0x06050000, "650", 3},
    {0x06060000, "660", 3},   {0x06080000, "680", 4}, {0x06090000, "690", 8},
    {0x07030000, "730", 4},   {0x07030002, "725", 4}, {0x43030b00, "735", 3},
    {0x43030c00, "X1-45", 3}, {0x43050a00, "740", 6}, {0x43050c00, "X1-85", 6},
    {0x43051400, "750", 6},   {0x44010000, "810", 1}, {0x44030a00, "829", 4},
    {0x44050000, "830", 6},   {0x44050a00, "840", 6}, {0x44070031, "X2-85", 6},
    {0x44070041, "X2-90", 8},
};

static const struct known_chip *find_known(uint32_t id)
{
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        if (KNOWN[i].id == id)
            return &KNOWN[i];
    }
    return NULL;
}

static unsigned generation_of(uint64_t gpu_id, uint32_t id)
{
    unsigned family = id >> 24;
    if (gpu_id == 702 || id >> 16 == A702)
        return 6;
    if (gpu_id)
        return gpu_id < 1000 ? (unsigned)gpu_id / 100 : 0;
    if (family == 0x43 || family == 0x44)
        return family - 0x43 + 7;
    return family >= 2 && family <= 7 ? family : 0;
}

struct adreno_chip adreno_chip_identify(uint64_t gpu_id, uint64_t chip_id)
{
    uint32_t id = (uint32_t)chip_id; /* above it is the speed bin */
    struct adreno_chip chip = {.id = id, .generation = generation_of(gpu_id, id)};
    const struct known_chip *known = find_known(id);
    known = known ? known : find_known(id & ~UINT32_C(0xff));
    chip.shader_cores = known ? known->shader_cores : 0;
    if (known)
        snprintf(chip.name, sizeof chip.name, "Adreno %s", known->model);
    else if (gpu_id)
        snprintf(chip.name, sizeof chip.name, "Adreno %" PRIu64, gpu_id);
    else
        snprintf(chip.name, sizeof chip.name, "Adreno 0x%08" PRIx32, id);
    return chip;
}

/* 0 if unknown. */
static unsigned block_instances(const struct adreno_chip *chip, const char *block)
{
    if (text_is(block, "CP") || text_is(block, "RBBM"))
        return 1;
    if (chip->generation > 7) /* its slices multiply the rest */
        return 0;
    if (chip->generation == 2 || text_is(block, "PC"))
        return 1;
    if (text_is(block, "SP") || text_is(block, "TP"))
        return chip->shader_cores * (chip->generation == 7 ? 2 : 1);
    if (text_is(block, "CCU") && chip->generation >= 6)
        return chip->shader_cores;
    if (chip->id >> 8 != A740)
        return 0;
    return text_is(block, "RB") ? 4 : text_is(block, "UCHE") ? 2 : 0;
}

struct adreno_units adreno_chip_units(const struct adreno_chip *chip, const struct event *event)
{
    const char *block = event->group->name;
    if (chip->generation == 7 && text_is(event->name, "PERF_UCHE_STALL_CYCLES_ARBITER"))
        return (struct adreno_units){4, true};
    bool paired = (text_is(event->name, "PERF_SP_ALU_WORKING_CYCLES") && chip->generation >= 6) ||
                  (text_is(event->name, "PERF_SP_EFU_WORKING_CYCLES") && chip->generation == 6);
    unsigned instances = block_instances(chip, block + (text_starts_with(block, "BV_") ? 3 : 0));
    return (struct adreno_units){(instances ? instances : 1) * (paired ? 2 : 1), instances != 0};
}
