/* What fits together on each kind of core. The verdicts are those of Linux's drivers. */
#include "tests/unit/perf_rig.h"

#define POWER6 "0x003e0301"
#define POWER7 "0x003f0203"
#define POWER8 "0x004d0200"
#define POWER9 "0x004e1200"
#define POWER10 "0x00800200"
#define SKYLAKE "GenuineIntel-6-5E-3"
#define ICELAKE "GenuineIntel-6-6A-6"
#define ZEN2 "AuthenticAMD-23-31-0"
#define CORTEX "0x00000000410fd034"
#define OFFCORE(value) "cpu/event=0xb7,umask=1,offcore_rsp=" #value "/"

struct row {
    const char *cpuid, *events, *verdict;
};

static struct rig *start(const char *cpuid)
{
    return rig_start_with_catalogs(sandbox_path("."), cpuid, NULL);
}

static void check(const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        const char *verdict = rig_plan(start(row->cpuid), row->events);
        assert_contains(testing_format("%s on %s: %s", row->events, row->cpuid, verdict),
                        row->verdict);
    }
}

static void power_counters(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {POWER9, "r1001e,r100f2", "PMC1"},
        {POWER9, "r1001e,r2001e,r3001e,r4001e,r500fa,r600f4", ": fits"},
        {POWER9, "r1001e,r2001e,r3001e,r4001e,cycles,instructions", ": fits"},
        {POWER9, "r1001e,r2001e,r3001e,r4001e,r001e", "slot"},
        {POWER10, "r1001e,r2001e,r3001e,r4001e,r001e,r0002", ": fits"},
        {POWER9, "r2001e,r200f2", ": fits"},
        {POWER10, "r2001e,r200f2", "PMC2"},
        {POWER8, "r1001e,r10134", ": fits"},
        {POWER9, "r1001e,r10134", "PMC1"},
        {POWER7, "r2001e,r2c040", ": fits"},
        {POWER7, "r2001e,r2c048", "PMC2"},
        {POWER6, "r100052,r200052,r500009,r600005", ": fits"},
        {POWER6, "r100052,r10001e", "PMC1"},
    };
    check(rows, COUNT_OF(rows));
}

static void power_shared_fields(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {POWER9, "r16080", "PMC4"},
        {POWER9, "r16080,r46080", ": fits"},
        {POWER9, "r16082,r46080", "L2/L3 selector"},
        {POWER8, "r16082,r26080", ": fits"},
        {POWER10, "r16080,r26880", ": fits"},
        {POWER10, "r10000016080,r26080", "L2/L3 selector"},
        {POWER9, "r11001e,r2001e", "L1 qualifier"},
        {POWER8, "r51001e,r2001e", ": fits"},
        {POWER8, "r51001e,r62001e", "L1 qualifier"},
        {POWER9, "r1010132,r20132", "sample mode"},
        {POWER9, "r1010032,r20132", ": fits"},
        {POWER8, "r67200201e6,r1001e", "threshold"},
        {POWER8, "r67200201e6,r30056,r600f4", ": fits"},
        {POWER9, "r67200201e6,r1001e", ": fits"},
        {POWER9, "r67200201e6,rde200101e8", "threshold"},
        {POWER10, "r1021e,r2001e", "radix scope"},
        {POWER7, "r16080,r26182", "L2 selector"},
        {POWER6, "r1a10a6,r2910a6", "bus byte 1"},
        {POWER6, "r1a10a6,r3b008c", ": fits"},
    };
    check(rows, COUNT_OF(rows));
}

static void power_codes_that_never_count(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {POWER9, "r5001e", "only instructions and cycles"},
        {POWER9, "r7001e", "beyond PMC6"},
        {POWER9, "r1021e", "does not have"},
        {POWER9, "r3010132", "reserved"},
        {POWER10, "rf0001001e", "reserved"},
        {POWER8, "r116080", "hypervisor"},
        {"0x004e1202", "r2c056", "revision"},
        {"0x004e1201", "r100f4", "revision"},
    };
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        struct rig *rig = start(row->cpuid);
        assert_string_not_equal(rig_plan(rig, row->events), "fits");
        assert_contains(rig_find(rig, row->events)->unavailable, row->verdict);
    }
    assert_null(rig_find(start(POWER9), "r2c056")->unavailable);
}

static void power_opens_the_companion_first_and_the_alternative(void **state)
{
    (void)state;
    struct rig *rig = start(POWER9);
    assert_string_equal(rig_plan(rig, "r16080,r46080,r2001e,r200f2"), "fits");
    static const uint64_t codes[] = {0x46080, 0x16080, 0x2001e, 0x300f2};
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        assert_int_equal(rig->items[i].placement->config, codes[i]);
}

static void ipc_is_free_beside_every_power6_group(void **state)
{
    (void)state;
    struct rig *rig = start(POWER6);
    struct catalog *catalog = library_find_catalog(rig->library, "power6");
    assert_true(library_load(catalog));
    assert_int_equal(catalog->group_count, 198);
    for (size_t i = 0; i < catalog->group_count; i++) {
        const struct group *group = catalog->groups[i];
        char names[512] = "ipc";
        for (size_t j = 0; j < group->event_count; j++)
            text_append(names, sizeof names, ",%s_GRP%zu", group->events[j]->name, i + 1);
        assert_string_equal(rig_plan(rig, names), "fits");
    }
    assert_string_equal(rig_plan(start(NULL), "PM_FXU_IDLE,PM_RUN_CYC,PM_RUN_INST_CMPL"), "fits");
}

static void x86_and_arm(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {SKYLAKE, "r1,r2,r3,r4,cycles,instructions,ref-cycles", ": fits"},
        {SKYLAKE, "r1,r2,r3,r4,r003c,r00c0,r0300", ": fits"},
        {SKYLAKE, "r1,r2,r3,r4,r5", "slot"},
        {SKYLAKE, "ref-cycles,r0300", "fixed 2"},
        {SKYLAKE, "r1,r2,r3,r4,cycles,r003c", "slot"},
        {SKYLAKE, OFFCORE(1) "," OFFCORE(2) "," OFFCORE(1) "u", ": fits"},
        {SKYLAKE, OFFCORE(1) "," OFFCORE(2) "," OFFCORE(4), "offcore_rsp"},
        {SKYLAKE, "cpu/event=0xcd,umask=1,ldlat=4/,cpu/event=0xcd,umask=1,ldlat=8/", "ldlat"},
        {SKYLAKE, "cpu/event=0xc6,frontend=1/,cpu/event=0xc6,frontend=2/", "frontend"},
        {ICELAKE, "r1,r2,r3,r4,r5,r6,r7,r8,r0400,r8000,r8100,cycles", ": fits"},
        {ICELAKE, "r1,r2,r3,r4,r5,r6,r7,r8,r8000", ": fits"},
        {ZEN2, "r1,r2,r4,r5,cycles,instructions", ": fits"},
        {ZEN2, "r1,r2,r4,r5,r6,cycles,instructions", "has 6 slots"},
        {ZEN2, "r0103,r0203,r0403", ": fits"},
        {ZEN2, "r0103,r0203,r0403,cycles", "need 7"},
        {ZEN2, "r0103,r0203,r100000003,cycles", ": fits"},
        {CORTEX, "r1,r2,r3,r4,r5,instructions,cycles", ": fits"},
        {CORTEX, "r1,r2,r3,r4,r5,r6,r0011", ": fits"},
        {CORTEX, "r1,r2,r3,r4,r5,r6,instructions", "slot"},
    };
    check(rows, COUNT_OF(rows));
}

static void the_watchdog_keeps_a_counter_on_x86(void **state)
{
    (void)state;
    sandbox_write("proc/sys/kernel/nmi_watchdog", "1\n");
    static const struct row rows[] = {
        {ZEN2, "r1,r2,r4,r5,cycles,instructions", "reserved for the NMI watchdog"},
        {SKYLAKE, "r1,r2,r3,r4,instructions", ": fits"},
        {SKYLAKE, "r1,r2,r3,r4,cycles", "slot"},
        {POWER9, "r1001e,r2001e,r3001e,r4001e,cycles,instructions", ": fits"},
    };
    check(rows, COUNT_OF(rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(power_counters),
        rig_test(power_shared_fields),
        rig_test(power_codes_that_never_count),
        rig_test(power_opens_the_companion_first_and_the_alternative),
        rig_test(ipc_is_free_beside_every_power6_group),
        rig_test(x86_and_arm),
        rig_test(the_watchdog_keeps_a_counter_on_x86),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
