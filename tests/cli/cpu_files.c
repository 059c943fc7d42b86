/* Planning with CPU event files and the catalogs made from them. */
#include "tests/support/run.h"
#include "tests/support/sandbox.h"

enum { DOES_NOT_FIT = 3 };

static const json_t *plan(const char *catalog, const char *events, int status)
{
    struct run run = COUNTERTOP("plan", "--json", "-c", catalog, "-e", events);
    assert_status(run, status);
    return run_json_at(run_json(run.out), "passes");
}

static void assert_placed(const json_t *passes, const char *name, int group, int slot)
{
    const json_t *event = run_json_named(run_json_at(passes, "0.events"), name);
    assert_int_equal(json_integer_value(run_json_at(event, "settings.group")), group);
    assert_int_equal(json_integer_value(run_json_at(event, "slot")), slot);
}

static void check_power6_plans(const char *catalog)
{
    assert_int_equal(json_array_size(plan(catalog, "PM_LSU0_REJECT,PM_LSU1_REJECT", 0)), 1);

    const json_t *passes =
        plan(catalog, "PM_LSU0_REJECT,PM_LSU1_REJECT,PM_LSU0_REJECT_STQ_FULL", 0);
    assert_placed(passes, "PM_LSU0_REJECT", 71, 1);
    assert_placed(passes, "PM_LSU1_REJECT", 71, 3);
    assert_placed(passes, "PM_LSU0_REJECT_STQ_FULL", 71, 0);

    assert_int_equal(json_array_size(plan(catalog, "PM_LSU0_REJECT,PM_FXU_IDLE", DOES_NOT_FIT)), 2);

    assert_placed(plan(catalog, "PM_LSU0_REJECT_GRP71,PM_LSU1_REJECT", 0), "PM_LSU1_REJECT", 71, 3);
    passes = plan(catalog, "PM_LSU0_REJECT_GRP67", 0);
    assert_string_equal(json_string_value(run_json_at(passes, "0.events.0.config")), "0x1a10a6");
}

static void built_in_power6_finds_the_group(void **state)
{
    (void)state;
    check_power6_plans("power6");
}

static void pasted_power6_finds_the_group(void **state)
{
    (void)state;
    check_power6_plans(testing_shared("samples/power6-events.txt"));
}

static void check_fabric_plans(const char *catalog)
{
    const char *four = "dram_channel_data_controller_0,dram_channel_data_controller_1,"
                       "dram_channel_data_controller_2,remote_outbound_data_controller_0";
    assert_int_equal(json_array_size(plan(catalog, four, 0)), 1);
    const char *five = testing_format("%s,dram_channel_data_controller_7", four);
    assert_int_equal(json_array_size(plan(catalog, five, DOES_NOT_FIT)), 2);
}

static void built_in_fabric_takes_four(void **state)
{
    (void)state;
    check_fabric_plans("amdzen2-df");
}

static void pasted_fabric_takes_four(void **state)
{
    (void)state;
    check_fabric_plans(testing_shared("samples/amdzen2-data-fabric.json.txt"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(built_in_power6_finds_the_group),
        sandbox_test(pasted_power6_finds_the_group),
        sandbox_test(built_in_fabric_takes_four),
        sandbox_test(pasted_fabric_takes_four),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
