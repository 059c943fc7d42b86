/* What gator's files give the backends that count their events. */
#include <linux/perf_event.h>

#include "catalogs/mali/gator.h"
#include "tests/unit/gator_support.h"

#define CORE                                                                                       \
    "<counter_set name='ARMv8_Toy_cnt' count='4'/>"                                                \
    "<category name='Toy' counter_set='ARMv8_Toy_cnt' per_cpu='yes'>"                              \
    "<event counter='ARMv8_Toy_ccnt' event='0x11'/><event event='0x08' name='Run'/></category>"
#define UNCORE                                                                                     \
    "<counter_set name='Mesh_cnt' count='8'/><category name='Mesh' counter_set='Mesh_cnt'>"        \
    "<event event='0x7c80010005' name='Miss'/></category>"
#define GPU                                                                                        \
    "<category name='Mali Memory System'><event counter='ARM_Mali-T76x_L2_READ'/></category>"
#define LINUX "<category name='Linux'><event counter='${cluster}_irq'/></category>"

static const char pmus[] =
    "<pmus version='2'>\n"
    "<pmu id='ARMv8_Toy' cpuid='0x41d03' core_name='Toy' pmnc_counters='6'/>\n"
    "<pmu id='ARMv8_Copy' counter_set='ARMv8_Toy' core_name='Copy' pmnc_counters='6'>\n"
    "  <cpuid id='0x51801'/><cpuid id='0x5z'/>\n"
    "</pmu>\n"
    "<uncore_pmu id='toy_mesh_%d' core_name='Mesh' pmnc_counters='2'/>\n"
    "</pmus>\n";

static struct catalog *read_text(void **state, const char *text)
{
    return MALI_READ(state, &gator_format, sandbox_write("events.xml", text));
}

static struct catalog *read_joined(void **state, const char *text, const char *list)
{
    return MALI_READ(state, &gator_format, sandbox_write("events.xml", text),
                     sandbox_write("pmus.xml", list));
}

static void a_core_goes_to_perf(void **state)
{
    const struct catalog *catalog = read_text(state, CORE);
    const struct event *run = mali_event(catalog, "Run");
    assert_string_equal(catalog->backend_name, "perf");
    assert_attribute(catalog, "gator_id", "ARMv8_Toy");
    assert_attribute(catalog, "arch", "arm64");
    assert_attribute(catalog, "arm_cpuid", "(none)");
    assert_attribute(run, "terms", "event=0x8");
    assert_attribute(run, "pmu", "(none)");
    assert_true(run->placements[0].has_config && run->placements[0].config == 8);
    assert_int_equal(run->placements[0].pool->slot_count, 4);
    assert_attribute(mali_event(catalog, "ARMv8_Toy_ccnt"), "terms", "event=0x11");
}

static void the_pmu_list_says_which_core(void **state)
{
    const struct mali_read *read = *state;
    const struct catalog *catalog = read_joined(state, CORE, pmus);
    assert_contains(mali_warnings(catalog), "4: id=\"0x5z\"");
    assert_contains(catalog->warnings[0].file, "pmus.xml");
    assert_int_equal(read->found.count, 1);
    assert_attribute(catalog, "pmu", "ARMv8_Toy,ARMv8_Copy");
    assert_attribute(catalog, "arm_cpuid", "0x41d03,0x51801");
    assert_attribute(catalog, "cpuid", "0x00000000410fd030\n0x00000000510f8010");
    assert_int_equal(catalog->pools[0]->slot_count, 6);

    catalog = read_joined(state, CORE,
                          "<pmus><pmu pmnc_name='ARMv8_Toy' cpuid='0x41c0d' pmnc_counters='2'/>"
                          "<pmu pmnc_name='ARMv8_Toy' cpuid='0x41c0e' pmnc_counters='3'/></pmus>");
    assert_attribute(catalog, "pmu", "ARMv8_Toy");
    assert_attribute(catalog, "arm_cpuid", "0x41c0d,0x41c0e");
    assert_int_equal(catalog->pools[0]->slot_count, 4);
}

static void the_list_beside_a_file_wins(void **state)
{
    const struct mali_read *read = *state;
    const char *other = "<pmus><pmu id='ARMv8_Toy' cpuid='0x41001' pmnc_counters='1'/></pmus>";
    MALI_READ(state, &gator_format, sandbox_write("a/pmus.xml", other),
              sandbox_write("b/pmus.xml", pmus), sandbox_write("a/events-Toy+.xml", CORE),
              sandbox_write("b/events-Toy+.xml", CORE));
    assert_int_equal(read->found.count, 2);
    assert_attribute(read->found.items[0], "arm_cpuid", "0x41001");
    assert_attribute(read->found.items[1], "arm_cpuid", "0x41d03,0x51801");
    assert_string_equal(read->found.items[1]->name, "Toy_plus");
}

static void a_list_alone_names_what_it_lacks(void **state)
{
    const struct catalog *catalog = MALI_READ(state, &gator_format, sandbox_write("p.xml", pmus));
    assert_contains(mali_warnings(catalog), "events-*.xml");
    assert_null(catalog->backend_name);
    assert_int_equal(catalog->event_count, 0);
    assert_int_equal(catalog->group_count, 3);
    assert_string_equal(catalog->groups[2]->name, "toy_mesh");
    assert_int_equal(catalog->groups[2]->pool->slot_count, 2);
}

static void an_uncore_code_is_the_whole_config(void **state)
{
    assert_attribute(mali_event(read_text(state, UNCORE), "Miss"), "pmu", "Mesh");
    const struct event *miss = mali_event(read_joined(state, UNCORE, pmus), "Miss");
    assert_attribute(miss, "pmu", "toy_mesh");
    assert_attribute(miss, "terms", "config=0x7c80010005");
    assert_int_equal(miss->placements[0].pool->slot_count, 8);
}

static void software_events_get_the_kernels_numbers(void **state)
{
    const struct catalog *catalog =
        read_text(state, "<category name='S'><event counter='PERF_COUNT_SW_PAGE_FAULTS_MAJ'/>"
                         "<event counter='PERF_COUNT_SW_CPU_MIGRATIONS'/>"
                         "<event counter='PERF_COUNT_SW_NEW'/></category>");
    assert_attribute(mali_event(catalog, "PERF_COUNT_SW_CPU_MIGRATIONS"), "pmu", "software");
    assert_int_equal(catalog->events[0]->code, PERF_COUNT_SW_PAGE_FAULTS_MAJ);
    assert_int_equal(catalog->events[1]->code, PERF_COUNT_SW_CPU_MIGRATIONS);
    assert_contains(catalog->events[2]->unavailable, "no code");
}

static void hardware_counters_name_their_block(void **state)
{
    const struct event *event = mali_event(read_text(state, GPU), "ARM_Mali-T76x_L2_READ");
    assert_string_equal(event->catalog->backend_name, "mali");
    assert_attribute(event->catalog, "product", "T760");
    assert_attribute(event->catalog, "product_id", "0x750");
    assert_attribute(event, "block", "memory");
    assert_attribute(event, "counter", "L2_READ");
    assert_int_equal(event->placement_count, 0);
}

static void driver_events_name_their_source(void **state)
{
    const struct catalog *catalog = read_text(
        state, "<category name='PM Tiler'><event counter='ARM_Mali-Valhall_TOTAL_ALLOC_PAGES'/>"
               "<event counter='ARM_Mali-Valhall_vertex' class='activity'/>"
               "<event counter='ARM_Mali-Valhall_MMU_PAGE_FAULT_3'/>"
               "<event counter='ARM_Mali-Valhall_PM_TILER_0' class='absolute' percentage='yes'/>"
               "</category><counter_set name='ARM_Mali-Valhall_Filmstrip_cnt' count='1'/>"
               "<category name='F' counter_set='ARM_Mali-Valhall_Filmstrip_cnt'>"
               "<event event='0' name='Filmstrip'/></category>");
    assert_contains(mali_event(catalog, "Filmstrip")->unavailable, "picture");
    assert_attribute(catalog, "family", "Valhall");
    assert_attribute(catalog, "product", "(none)");
    assert_int_equal(catalog->events[0]->kind, EVENT_LEVEL);
    assert_attribute(catalog->events[1], "source", "job_slot");
    assert_attribute(catalog->events[1], "index", "1");
    assert_attribute(catalog->events[2], "source", "page_faults");
    assert_attribute(catalog->events[2], "index", "3");
    assert_attribute(catalog->events[3], "block", "(none)");
    assert_near(catalog->events[3]->scale, 1, 1e-9);
}

static void some_sources_have_no_backend(void **state)
{
    const char *const files[] = {
        LINUX,
        "<category name='V'><event counter='ARM_Mali-V500_cnt0'/></category>",
        "<category name='U' counter_set='ARM_Mali-4xx_VP_0_cnt'><event event='1'/></category>",
        "<category name='M' counter_set='DWT_cnt' per_cpu='yes'><event event='1'/></category>",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const struct catalog *catalog = read_text(state, files[i]);
        assert_non_null(catalog);
        assert_null(catalog->backend_name);
        assert_attribute(catalog->events[0], "terms", "(none)");
    }
}

static void a_merged_file_gives_a_catalog_for_each_device(void **state)
{
    const struct mali_read *read = *state;
    const struct catalog *first = read_text(state, "<events>" LINUX CORE GPU UNCORE "</events>");
    assert_contains(mali_event(first, "cluster_irq")->unavailable, "gator");
    assert_int_equal(read->found.count, 3);
    assert_string_equal(first->name, "events-ARMv8_Toy");
    assert_string_equal(read->found.items[1]->backend_name, "mali");
    assert_string_equal(read->found.items[2]->name, "events-uncore");
    assert_int_equal(read->found.items[2]->pools[0]->slot_count, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        mali_test(a_core_goes_to_perf),
        mali_test(the_pmu_list_says_which_core),
        mali_test(the_list_beside_a_file_wins),
        mali_test(a_list_alone_names_what_it_lacks),
        mali_test(an_uncore_code_is_the_whole_config),
        mali_test(software_events_get_the_kernels_numbers),
        mali_test(hardware_counters_name_their_block),
        mali_test(driver_events_name_their_source),
        mali_test(some_sources_have_no_backend),
        mali_test(a_merged_file_gives_a_catalog_for_each_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
