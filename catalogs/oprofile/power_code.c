#include "catalogs/oprofile/power_code.h"

enum { PROGRAMMABLE_COUNTERS = 4, NO_BUS = -1, POWER6_NEST_UNIT = 5, POWER7_L2_UNIT = 6 };

static unsigned field(uint64_t mmcr1, unsigned lowest_bit, unsigned width)
{
    return (unsigned)(mmcr1 >> lowest_bit) & ((1U << width) - 1);
}

static unsigned selector_of(uint64_t mmcr1, unsigned counter)
{
    return field(mmcr1, 24 - 8 * counter, 8);
}

/* POWER6 has one for each byte of the event bus, POWER7 one for each counter. */
static unsigned unit_at(uint64_t mmcr1, unsigned position)
{
    return field(mmcr1, 60 - 4 * position, 4);
}

static unsigned sub_unit_of(uint64_t mmcr1)
{
    return field(mmcr1, 45, 3);
}

/* MMCR1 does not say which byte of the event bus a counter reads: the selector implies it, in a way
 * that depends on the counter. The kernel wants the byte, and the selector as PMC1 would have it.
 */
static int find_bus_byte(uint64_t mmcr1, unsigned counter, unsigned *selector)
{
    bool second_pair = counter >= 2;
    bool upper_half = field(mmcr1, 35 - counter, 1);
    unsigned signal = *selector & ~1U; /* bit 0 counts edges */
    if ((signal & 0x90) == 0x80) {
        *selector ^= second_pair ? 0x20 : 0;
        return (int)(*selector >> 5 & 3);
    }
    if (signal >= 0x30 && signal <= 0x3a) {
        bool mirrored = signal == 0x34 || signal == 0x3a;
        return (second_pair != mirrored) + (upper_half ? 2 : 0);
    }
    if (signal >= 0x40 && signal <= 0x46) {
        *selector += upper_half ? 0x30 : 0;
        return !unit_at(mmcr1, 2) && unit_at(mmcr1, 3) ? 3 : 2;
    }
    if ((signal >= 0x48 && signal <= 0x4e) || (signal == 0x28 && counter % 2 == 0))
        return 3;
    return signal == 0x54 && second_pair ? 2 : NO_BUS;
}

bool oprofile_power6_code(uint64_t mmcr1, unsigned counter, uint64_t *code)
{
    if (counter >= PROGRAMMABLE_COUNTERS)
        return false;
    unsigned selector = selector_of(mmcr1, counter);
    int byte = find_bus_byte(mmcr1, counter, &selector);
    *code = (counter + 1) << 20 | selector;
    if (byte != NO_BUS) {
        unsigned unit = unit_at(mmcr1, (unsigned)byte);
        *code |= unit << 16 | (unsigned)byte << 12;
        *code |= unit == POWER6_NEST_UNIT ? sub_unit_of(mmcr1) << 8 : 0;
    }
    bool looks_ahead = field(mmcr1, 44 - counter, 1);
    if (looks_ahead)
        *code |= 1U << 14 | field(mmcr1, 39 - counter, 1) << 15;
    return true;
}

bool oprofile_power7_code(uint64_t mmcr1, unsigned counter, uint64_t *code)
{
    enum { RUN_INSTRUCTIONS = 0x500fa, RUN_CYCLES = 0x600f4 };
    if (counter >= PROGRAMMABLE_COUNTERS) {
        *code = counter == 4 ? RUN_INSTRUCTIONS : RUN_CYCLES;
        return counter < 6;
    }
    unsigned unit = unit_at(mmcr1, counter);
    unsigned combine = field(mmcr1, 35 - counter, 1);
    *code = (counter + 1) << 16 | unit << 12 | combine << 11 | selector_of(mmcr1, counter);
    *code |= unit == POWER7_L2_UNIT ? sub_unit_of(mmcr1) << 8 : 0;
    return true;
}
