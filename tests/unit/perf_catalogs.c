/* Names and encodings, on throwaway sysfs trees. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/perf/perf.h"
#include "tests/support/run.h"
#include "tests/unit/perf_rig.h"

static struct rig *start_server(void)
{
    static const char *const files[][2] = {
        {"cpu/type", "4"},
        {"cpu/format/event", "config:0-7,32-35"},
        {"cpu/format/umask", "config:8-15"},
        {"cpu/format/inv", "config:23"},
        {"cpu/format/cmask", "config:24-31"},
        {"cpu/format/ldlat", "config1:0-15"},
        {"cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3"},
        {"fabric/type", "17"},
        {"fabric/cpumask", "0,8"},
        {"fabric/format/event", "config:0-7,32-35,59-60"},
        {"fabric/format/umask", "config:8-15"},
        {"fabric/format/chip", "config2:4-7"},
        {"fabric/events/link", "event=0x7c7,chip=?"},
        {"fabric/events/depth", "event=1"},
        {"fabric/events/depth.snapshot", "1"},
        {"power/type", "19"},
        {"power/cpumask", "0-3"},
        {"power/format/event", "config:0-7"},
        {"power/events/energy-pkg", "event=0x02"},
        {"power/events/energy-pkg.scale", "2.3283064365386962890625e-10"},
        {"power/events/energy-pkg.unit", "Joules"},
        {"power/events/energy-pkg.per-pkg", "1"},
        {"ibs_op/type", "15"},
        {"../linked/type", "16"},
        {"../linked/format/event", "config:0-63"},
        {"../linked/events/tsc", "event=0x00"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        rig_write_pmu(files[i][0], files[i][1]);
    assert_int_equal(symlink("../linked", "sys/bus/event_source/devices/msr"), 0);
    for (int cpu = 0; cpu < 4; cpu++)
        sandbox_write(
            testing_format("sys/devices/system/cpu/cpu%d/topology/physical_package_id", cpu),
            cpu < 2 ? "0\n" : "1\n");
    sandbox_write("sys/kernel/tracing/events/sched/sched_switch/id", "316\n");
    sandbox_write("sys/kernel/tracing/events/sched/sched_process_exec/id", "310\n");
    sandbox_write("sys/kernel/tracing/events/sched/enable", "0\n");
    sandbox_write("sys/kernel/tracing/events/block/block_plug/id", "many\n");
    sandbox_write("sys/kernel/tracing/events/header_page", "\n");
    return rig_start(sandbox_path("."));
}

static uint64_t number_of(const struct placement *placement, const char *key)
{
    uint64_t number = 0;
    attributes_get_u64(&placement->attributes, key, &number);
    return number;
}

static const char *spelling_of(struct rig *rig, const struct event *event, size_t part)
{
    char *text = perf_backend.spell_for_perf(
        rig->library->drivers[0], &(struct assignment){event, &event->placements[part], NO_SLOT});
    const char *kept = testing_format("%s", text);
    free(text);
    return kept;
}

static const char *refusal_of(struct rig *rig, const char *name)
{
    const struct verdict *verdict = library_check(rig_find(rig, name), &(struct scope){0});
    assert_non_null(verdict);
    return verdict->reason;
}

static const struct {
    const char *typed, *for_perf;
    uint64_t type, config, config1, config2;
} SPELLINGS[] = {
    {"cs", "context-switches", 1, 3, 0, 0},
    {"software/FAULTS", "page-faults", 1, 2, 0, 0},
    {"cpu-cycles:ku", "cycles:uk", 0, 0, 0, 0},
    {"branch-instructions:u", "branches:u", 0, 4, 0, 0},
    {"dtlb-store-misses", "dTLB-store-misses", 3, 0x10103, 0, 0},
    {"r3C", "r003c", 4, 0x3c, 0, 0},
    {"r1a8:k", "r01a8:k", 4, 0x1a8, 0, 0},
    {"msr/tsc/", "msr/tsc/", 16, 0, 0, 0},
    {"tsc:u", "msr/tsc/u", 16, 0, 0, 0},
    {"msr/event=0xffffffffffffffff/", "msr/event=0xffffffffffffffff/", 16, UINT64_MAX, 0, 0},
    {"cpu/event=0x1cf,umask=1/u", "cpu/event=0x1cf,umask=1/u", 4, 0x1000001cf, 0, 0},
    {"cpu/event=0xc0,cmask=10,inv/", "cpu/event=0xc0,cmask=10,inv/", 4, 0xa8000c0, 0, 0},
    {"cpu/inv/", "cpu/inv/", 4, 0x800000, 0, 0},
    {"cpu/instructions/", "instructions", 0, 1, 0, 0},
    {"cpu/config=7,config1=9,name=x/", "cpu/config=7,config1=9,name=x/", 4, 7, 9, 0},
    {"mem-loads", "cpu/mem-loads/", 4, 0x1cd, 3, 0},
    {"cpu/mem-loads,ldlat=16/", "cpu/mem-loads,ldlat=16/", 4, 0x1cd, 16, 0},
    {"fabric/event=0x3fff/", "fabric/event=0x3fff/", 17, 0x1800000f000000ff, 0, 0},
    {"fabric/link,chip=2/", "fabric/link,chip=2/", 17, 0x7000000c7, 0, 0x20},
    {"sched:sched_switch", "sched:sched_switch", 2, 316, 0, 0},
    {"SCHED:sched_process_EXEC:k", "sched:sched_process_exec:k", 2, 310, 0, 0},
};

static void encodes_each_spelling(void **state)
{
    (void)state;
    struct rig *rig = start_server();
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        const struct event *event = rig_find(rig, SPELLINGS[i].typed);
        assert_int_equal(event->placement_count, 1);
        assert_string_equal(spelling_of(rig, event, 0), SPELLINGS[i].for_perf);
        assert_int_equal(number_of(event->placements, "type"), SPELLINGS[i].type);
        assert_int_equal(event->placements->config, SPELLINGS[i].config);
        assert_int_equal(number_of(event->placements, "config1"), SPELLINGS[i].config1);
        assert_int_equal(number_of(event->placements, "config2"), SPELLINGS[i].config2);
    }
}

static void finds_each_spelling_again_by_its_full_name(void **state)
{
    (void)state;
    const char *sysroot = start_server()->machine.sysroot;
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        struct rig *rig = rig_start(sysroot);
        const struct event *event = rig_find(rig, SPELLINGS[i].typed);
        const char *full_name = testing_format("%s", event->full_name);
        assert_ptr_equal(rig_find(rig, SPELLINGS[i].typed), event);
        assert_ptr_equal(rig_find(rig, full_name), event);
        assert_int_equal(names_first_length(full_name), strlen(full_name));
        /* As when a preset is opened on another day. */
        rig = rig_start(sysroot);
        event = rig_find(rig, full_name);
        assert_string_equal(event->full_name, full_name);
        assert_string_equal(spelling_of(rig, event, 0), SPELLINGS[i].for_perf);
    }
}

static void names_the_fault_in_a_spelling(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"fabric/event=0x4000/", "does not fit the 14 bits"},
        {"cpu/evnt=1/", "its terms are config, cmask, event, inv, ldlat, umask"},
        {"cpu/event=three/", "not a number"},
        {"cpu/event=1,/", "is empty"},
        {"cpu//", "is empty"},
        {"nowhere/event=1/", "it has cpu, fabric, msr, power"},
        {"ibs_op/config=0/", "no PMU 'ibs_op'"},
        {"cycles:pp", "not a modifier"},
        {"cpu/event=1/x", "not a modifier"},
        {"cycles:u:k", "together"},
        {"cycels:u", "unknown event"},
        {"sched:sched_swich", "tracepoint/sched/sched_switch"},
        {"sched:enable", "unknown event"},
        {"read", "unknown event"},
        {":", "unknown event"},
    };
    struct rig *rig = start_server();
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_contains(rig_error(rig, rows[i][0]), rows[i][1]);
}

static void reads_the_properties_of_events(void **state)
{
    (void)state;
    struct rig *rig = start_server();
    const struct event *energy = rig_find(rig, "power/energy-pkg/");
    assert_string_equal(energy->full_name, "pmu/power/energy-pkg");
    assert_int_equal(energy->group->event_count, 1);
    assert_near(energy->scale, 1.0 / 4294967296.0, 0);
    assert_string_equal(energy->unit, "Joules");
    assert_string_equal(energy->rate_unit, "W");
    assert_string_equal(attributes_get(&energy->placements->attributes, "cpumask"), "0,2");
    assert_string_equal(rig_find(rig, "power/energy-pkg,event=3/")->unit, "Joules");
    assert_int_equal(rig_find(rig, "depth")->kind, EVENT_LEVEL);
    assert_contains(refusal_of(rig, "fabric/link/"), "chip=NUMBER");
    assert_ptr_equal(rig_find(rig, "mem-loads")->placements->pool,
                     rig_find(rig, "cycles")->placements->pool);
}

static void refuses_events_whose_files_are_damaged(void **state)
{
    (void)state;
    struct rig *rig = start_server();
    rig_write_pmu("power/events/energy-pkg.scale", "2,3e-10");
    rig_write_pmu("cpu/format/ldlat", "config1:0-64");
    assert_contains(refusal_of(rig, "energy-pkg"), "energy-pkg.scale:1: '2,3e-10' is not a number");
    assert_contains(refusal_of(rig, "mem-loads"), "format/ldlat:1: not a field");
    assert_contains(refusal_of(rig, "block:block_plug"), "id:1: 'many' is not a number");
}

static void lists_tracepoints_only_when_browsed(void **state)
{
    (void)state;
    struct rig *rig = start_server();
    const struct event *early = rig_find(rig, "sched:sched_switch");
    struct catalog *catalog = early->catalog;
    assert_ptr_equal(rig_find(rig, "tracepoint/sched/sched_switch"), early);
    assert_int_equal(catalog->event_count, 1);
    assert_true(library_load(catalog));
    assert_int_equal(catalog->event_count, 3);
    assert_string_equal(catalog->groups[0]->name, "block");
    assert_ptr_equal(catalog->groups[1]->events[1], early);
    assert_false(catalog->groups[1]->events[0]->has_code);
}

static void gives_each_kind_of_core_a_part(void **state)
{
    (void)state;
    rig_write_pmu("cpu_atom/type", "10");
    rig_write_pmu("cpu_atom/cpus", "4-7");
    rig_write_pmu("cpu_core/type", "4");
    rig_write_pmu("cpu_core/cpus", "0-3");
    struct rig *rig = rig_start(sandbox_path("."));
    const struct event *event = rig_find(rig, "instructions:u");
    assert_int_equal(event->placement_count, 2);
    assert_int_equal(event->placements[0].config, 0xa00000001);
    assert_int_equal(event->placements[1].config, 0x400000001);
    assert_int_equal(event->placements[1].part, 1);
    assert_string_equal(event->placements[1].pool->name, "cpu_core");
    assert_true(event->placements[1].pool->kernel_picks);
    assert_string_equal(spelling_of(rig, event, 0), "cpu_atom/instructions/u");
    assert_int_equal(rig_find(rig, "cpu_atom/instructions/u")->placements->config, 0xa00000001);
    assert_int_equal(number_of(rig_find(rig, "r3c")->placements, "type"), 10);
    assert_int_equal(rig_find(rig, "task-clock")->placement_count, 1);
}

static void explains_what_a_bare_machine_lacks(void **state)
{
    (void)state;
    struct rig *rig = rig_start(sandbox_path("."));
    assert_contains(refusal_of(rig, "cpu/event=0x3c,umask=0/u"), "no PMU");
    assert_contains(refusal_of(rig, "tracepoint/sched/sched_switch"), "tracefs is not mounted");
    assert_contains(rig_error(rig, "sched_swich"), "unknown event");
}

/* perf prints the fields that are not zero before it tries to open them. */
static uint64_t field_in(const char *text, const char *field)
{
    const char *line = strstr(text, testing_format("\n  %s  ", field));
    return line ? strtoull(line + strlen(field) + 3, NULL, 0) : 0;
}

static void encodes_generic_events_as_perf_does(void **state)
{
    (void)state;
    testing_need_program("perf");
    struct rig *rig = start_server();
    const struct catalog *catalog = library_find_catalog(rig->library, "perf");
    for (size_t i = 0; i < catalog->event_count; i++) {
        const struct event *event = rig_find(rig, catalog->events[i]->full_name);
        if (event->kind == EVENT_METRIC)
            continue;
        struct run run = RUN("perf", "stat", "-vv", "-e", event->name, "true");
        if (!strstr(run.err, "perf_event_attr:") || strstr(run.err, "PERF_TYPE_"))
            testing_skip("needs a perf that prints plain numbers for every generic event");
        assert_int_equal(number_of(event->placements, "type"), field_in(run.err, "type"));
        assert_int_equal(event->placements->config, field_in(run.err, "config"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(encodes_each_spelling),
        rig_test(finds_each_spelling_again_by_its_full_name),
        rig_test(names_the_fault_in_a_spelling),
        rig_test(reads_the_properties_of_events),
        rig_test(refuses_events_whose_files_are_damaged),
        rig_test(lists_tracepoints_only_when_browsed),
        rig_test(gives_each_kind_of_core_a_part),
        rig_test(explains_what_a_bare_machine_lacks),
        rig_test(encodes_generic_events_as_perf_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
