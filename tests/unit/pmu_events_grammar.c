/* perf's JSON tables, on small examples. */
#include <stdlib.h>
#include <string.h>

#include "tests/unit/pmu_events_support.h"

/* With ' for ". */
static const char *write_json(const char *name, const char *text)
{
    char *json = text_copy(text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    const char *path = sandbox_write(name, json);
    free(json);
    return path;
}

static void fields_become_terms(void **state)
{
    const struct catalog *chip = CPU_LOAD(
        state,
        write_json("chip.json",
                   "[{'EventName': 'A', 'EventCode': '0xB7, 0xBB', 'UMask': 1, 'Invert': '0',\n"
                   "  'CounterMask': '20', 'MSRIndex': '0x1a6,0x1a7', 'MSRValue': '0x3FC0010001',\n"
                   "  'SampleAfterValue': '9', 'Deprecated': '1', 'BriefDescription': 'Old\\n'},\n"
                   " {'EventName': 'B', 'Unit': 'QPI LL', 'EventCode': '0x2', 'ExtSel': '1',\n"
                   "  'Filter': 'config1=0x4', 'PerPkg': '1', 'ScaleUnit': '64Bytes'},\n"
                   " {'EventName': 'C', 'Unit': 'hisi_sccl,l3c', 'ConfigCode': '0x20'},\n"
                   " {'EventName': 'D', 'Unit': 'imc_free_running_0', 'EventCode': '0xff'},\n"
                   " {'EventName': 'E', 'Unit': 'CPU-M-CF', 'EventCode': '128'}]"));
    assert_string_equal(cpu_warnings(chip), "");
    assert_string_equal(cpu_summary_of(chip, "A"),
                        "event=0xb7,umask=0x1,cmask=0x14,offcore_rsp=0x3fc0010001; core any");
    assert_string_equal(cpu_summary_of(chip, "B"), "event=0x102,config1=0x4; uncore_qpi any");
    assert_string_equal(cpu_summary_of(chip, "C"), "config=0x20; hisi_sccl,l3c any config=0x20");
    assert_string_equal(cpu_summary_of(chip, "D"), "event=0xff; - any");
    assert_string_equal(cpu_summary_of(chip, "E"), "event=0x80; cpum_cf any");

    const struct event *old = catalog_find_event(chip, "A");
    assert_false(old->unlisted);
    assert_string_equal(old->description, "Deprecated. Old");
    assert_null(attributes_get(&old->attributes, "pmu"));
    assert_string_equal(attributes_get(&old->attributes, "MSRIndex"), "0x1a6,0x1a7");
    const struct event *link = catalog_find_event(chip, "B");
    assert_string_equal(attributes_get(&link->attributes, "PerPkg"), "1");
    assert_near(link->scale, 64, 0);
    assert_string_equal(link->unit, "B");
}

static void counter_lists_become_slots(void **state)
{
    const char *table = write_json(
        "old/pipeline.json", "[{'EventName': 'INST_RETIRED.ANY', 'Counter': 'Fixed counter 1'},\n"
                             " {'EventName': 'REF', 'Counter': 'Fixed counter 3'},\n"
                             " {'EventName': 'SOME', 'Counter': '0,2'}, {'EventName': 'ANY'},\n"
                             " {'EventName': 'NEW', 'Unit': 'cpu_atom', 'Counter': '36'},\n"
                             " {'EventName': 'CLOCK', 'Unit': 'ARB', 'Counter': 'FIXED'}]");
    const struct catalog *chip = CPU_LOAD(state, table);
    assert_int_equal(catalog_find_pool(chip, "core")->slot_count, 6);
    assert_string_equal(cpu_summary_of(chip, "INST_RETIRED.ANY"), "; core 0x8");
    assert_string_equal(cpu_summary_of(chip, "NEW"), "; cpu_atom 0x10");

    write_json("old/counter.json", "[{'Unit': 'core', 'CountersNumGeneric': '4'},\n"
                                   " {'Unit': 'ARB', 'CountersNumGeneric': 2}]");
    chip = CPU_LOAD(state, table);
    const struct pool *core = catalog_find_pool(chip, "core");
    assert_int_equal(core->slot_count, 7);
    assert_true(core->kernel_picks);
    assert_string_equal(core->slot_names[4], "fixed 0");
    assert_string_equal(cpu_summary_of(chip, "REF"), "; core 0x40");
    assert_string_equal(cpu_summary_of(chip, "SOME"), "; core 0x5");
    assert_string_equal(cpu_summary_of(chip, "ANY"), "; core 0xf");
    assert_string_equal(cpu_summary_of(chip, "CLOCK"), "; uncore_arb 0x4");
}

static void bad_entries_are_warnings(void **state)
{
    const struct catalog *chip =
        CPU_LOAD(state, write_json("chip.json", "[{'EventName': 'GOOD', 'EventCode': '0X1F'},\n"
                                                " {'EventName': 'A',\n"
                                                "  'UMask': '0x1-a'},\n"
                                                " {'EventCode': '1'},\n"
                                                " {'MetricName': 'm'},\n"
                                                " {'EventName': 'B', 'ScaleUnit': 'MiB'},\n"
                                                " {'ArchStdEvent': 'CPU_CYCLES'},\n"
                                                " 7]"));
    static const unsigned lines[] = {3, 4, 5, 6, 7, 8};
    assert_int_equal(chip->warning_count, COUNT_OF(lines));
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_int_equal(chip->warnings[i].line, lines[i]);
    assert_contains(chip->warnings[0].message, "UMask '0x1-a'");
    assert_contains(chip->warnings[4].message, "common-and-microarch.json");
    assert_int_equal(chip->event_count, 2);
    assert_non_null(catalog_find_event(chip, "B")->unavailable);
    assert_string_equal(cpu_summary_of(chip, "GOOD"), "event=0x1f; core any");
    assert_contains(cpu_error(write_json("cut.json", "[{'EventName': 'A',\n'Eve")), "cut off");
}

static void a_tree_is_opened_without_parsing(void **state)
{
    sandbox_write("arch/x86/mapfile.csv", "Family-model,Version,Filename,EventType\r\n"
                                          "AuthenticAMD-23-1,v1,amdzen1,core\r\n"
                                          "AuthenticAMD-23-.*,v1,amdzen2,core\r\n"
                                          "AuthenticAMD-25-1,v1,absent,core\r\n"
                                          "AuthenticAMD-25-2,v1,amdzen2,core\r\n"
                                          "AuthenticAMD-26-1,v1,later,core\r\n");
    write_json("arch/x86/amdzen1/core.json", "[{'EventName': ");
    write_json("arch/x86/amdzen2/core.json", "[{'EventName': 'a', 'EventCode': '0x76'}]");
    write_json("arch/test/soc/cpu/core.json", "[{'EventName': 'not_a_processor'}]");
    const struct found_catalogs *found = CPU_OPEN(state, "arch");
    assert_int_equal(found->count, 2);
    struct catalog *zen2 = found->items[1];
    assert_string_equal(zen2->name, "amdzen2");
    assert_string_equal(zen2->backend_name, "perf");
    assert_string_equal(attributes_get(&zen2->attributes, "arch"), "x86");
    assert_string_equal(attributes_get(&zen2->attributes, "cpuid"),
                        "!AuthenticAMD-23-1\nAuthenticAMD-23-.*\n"
                        "!AuthenticAMD-25-1\nAuthenticAMD-25-2");
    assert_int_equal(zen2->event_count, 0);
    assert_true(zen2->load(zen2, &(struct error){0}));
    assert_int_equal(zen2->pools[0]->slot_count, 6);
    assert_contains(cpu_error("arch/x86/amdzen1"), "core.json:1: ");
}

static void standard_events_fill_in(void **state)
{
    sandbox_write("copy/mapfile.csv", "0x00000000410fd030,v1,arm/small,core\nbroken\n");
    write_json("copy/common.json",
               "[{'EventName': 'CPU_CYCLES', 'EventCode': '0x11', 'BriefDescription': 'Theirs'},\n"
               " {'EventName': 'UNUSED', 'EventCode': '0x12'},\n"
               " {'MetricName': 'ipc', 'MetricExpr': 'a / b', 'ScaleUnit': '100%'}]");
    write_json("copy/arm/small/all.json",
               "[{'ArchStdEvent': 'cpu_cycles', 'BriefDescription': 'Ours'},\n"
               " {'ArchStdEvent': 'IPC', 'MetricExpr': 'c / d'}]");
    write_json("copy/maker/board/sys/ddr.json", "[{'EventName': 'read', 'Unit': 'imx8_ddr'}]");
    const struct found_catalogs *found = CPU_OPEN(state, "copy");
    assert_int_equal(found->count, 2);
    assert_string_equal(found->items[1]->name, "board_sys");
    assert_null(attributes_get(&found->items[1]->attributes, "cpuid"));

    const struct catalog *chip = CPU_LOAD(state, "copy/arm/small/all.json");
    assert_string_equal(cpu_warnings(chip),
                        "mapfile.csv:2: not PATTERN,VERSION,FOLDER,TYPE; row skipped\n");
    assert_string_equal(attributes_get(&chip->attributes, "cpuid"), "0x00000000410fd030");
    assert_int_equal(chip->event_count, 2);
    assert_string_equal(chip->events[0]->full_name, "small-all/all/CPU_CYCLES");
    assert_string_equal(chip->events[0]->description, "Ours");
    assert_string_equal(cpu_summary(chip->events[0]), "event=0x11; core any config=0x11");
    assert_string_equal(chip->events[1]->formula, "c / d");
    assert_near(chip->events[1]->scale, 100, 0);
    assert_string_equal(chip->events[1]->unit, "%");
}

static void hybrid_tables_repeat_names(void **state)
{
    write_json("mixed/metricgroups.json", "{'Top': 'The first questions'}");
    write_json(
        "mixed/all.json",
        "[{'EventName': 'X', 'EventCode': '1', 'Unit': 'cpu_atom'},\n"
        " {'EventName': 'X', 'EventCode': '2', 'Unit': 'cpu_core'},\n"
        " {'MetricName': 'm', 'MetricExpr': '1', 'MetricGroup': 'Top', 'Unit': 'cpu_atom'},\n"
        " {'MetricName': 'm', 'MetricExpr': '2', 'MetricGroup': 'Top;', 'Unit': 'cpu_core'},\n"
        " {'MetricName': 'n', 'MetricExpr': '3', 'MetricGroup': 'Top;All'}]");
    const struct catalog *chip = CPU_LOAD(state, "mixed");
    static const char *const names[] = {"mixed/cpu_atom.all/X", "mixed/cpu_core.all/X",
                                        "mixed/cpu_atom.all/m", "mixed/cpu_core.all/m", "mixed/n"};
    assert_int_equal(chip->event_count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(chip->events[i]->full_name, names[i]);
    assert_string_equal(cpu_summary(chip->events[1]), "event=0x2; cpu_core any");
    assert_ptr_equal(catalog_find_group(chip, "cpu_core.metrics.Top")->events[0], chip->events[3]);
    assert_string_equal(catalog_find_group(chip, "metrics.Top")->description,
                        "The first questions");
    assert_ptr_equal(catalog_find_group(chip, "metrics.All")->events[0], chip->events[4]);
}

static void power_codes_name_their_counter(void **state)
{
    const struct catalog *chip =
        CPU_LOAD(state, write_json("p.json", "[{'EventName': 'PM_A', 'EventCode': '0x600F4'},\n"
                                             " {'EventName': 'PM_B', 'EventCode': '0x4080'}]"));
    assert_int_equal(chip->pools[0]->slot_count, 6);
    assert_string_equal(cpu_summary_of(chip, "PM_A"), "event=0x600f4; core 0x20 config=0x600f4");
    assert_string_equal(cpu_summary_of(chip, "PM_B"), "event=0x4080; core 0xf config=0x4080");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cpu_test(fields_become_terms),
        cpu_test(counter_lists_become_slots),
        cpu_test(bad_entries_are_warnings),
        cpu_test(a_tree_is_opened_without_parsing),
        cpu_test(standard_events_fill_in),
        cpu_test(hybrid_tables_repeat_names),
        cpu_test(power_codes_name_their_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
