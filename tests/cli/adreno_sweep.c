/* A sweep of a whole Adreno finds the one countable that the model speeds up. */
#include "tests/cli/adreno_support.h"

static void assert_finds_the_boosted_countable(const char *device)
{
    struct run run = ON_DEVICE(device, "sweep", "--dev-mem", "-c", "a6xx", "--json", "--", "sh",
                               "-c", "echo SP:40 >$MODEL_ROOT/faults/boost; sleep 2");
    assert_status(run, 0);
    const json_t *rows = run_json(run.out);
    assert_int_equal(json_array_size(rows), 529);
    assert_string_equal(json_string_value(run_json_at(rows, "0.name")),
                        "a6xx/SP/PERF_SP_FS_STAGE_FULL_ALU_INSTRUCTIONS");
    assert_true(json_is_true(run_json_at(rows, "0.moved")));
    /* On a busy host the turns are timed unevenly, which can move the others a little. */
    assert_true(json_number_value(run_json_at(rows, "1.score")) <
                json_number_value(run_json_at(rows, "0.score")) / 2);
    assert_near(json_number_value(run_json_at(rows, "0.value")),
                4 * adreno_model_rate(device, "SP", 40), 0.1);
}

static void through_the_stream(void **state)
{
    (void)state;
    assert_finds_the_boosted_countable("a630");
}

static void through_the_registers(void **state)
{
    (void)state;
    assert_finds_the_boosted_countable("a630-legacy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {sandbox_test(through_the_stream),
                                       sandbox_test(through_the_registers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
