/* `countertop sweep` on the running kernel. */
#include <string.h>

#include "tests/support/run.h"
#include "tests/unit/perf_rig.h"

#define KNOWN testing_built("tests/workloads/known")

static const char *name_at(const json_t *rows, size_t place)
{
    return json_string_value(json_object_get(json_array_get(rows, place), "name"));
}

static void assert_in_top_five(struct run run, const char *name)
{
    assert_status(run, 0);
    const json_t *rows = run_json(run.out);
    assert_in_range(json_array_size(rows), 200, SIZE_MAX);
    for (size_t place = 0; place < 5; place++) {
        if (text_ends_with(name_at(rows, place), name))
            return;
    }
    fail_msg("%s is not among the first five of:\n%.1500s", name, run.out);
}

static double number_of(struct run run, const char *name, const char *field)
{
    const json_t *number = json_object_get(run_json_named(run_json(run.out), name), field);
    assert_true(json_is_number(number));
    return json_number_value(number);
}

static void finds_page_faults(void **state)
{
    (void)state;
    rig_need_perf();
    struct run run = COUNTERTOP("sweep", "--json", "--", KNOWN, "pages", "100000");
    assert_in_top_five(run, "/software/page-faults");
    assert_in_top_five(run, "/software/minor-faults");
    assert_true(number_of(run, "software/page-faults", "baseline") == 0);
    assert_true(number_of(run, "software/page-faults", "coverage") == 1);
}

static void finds_page_faults_among_tracepoints(void **state)
{
    rig_need_tracefs();
    finds_page_faults(state);
}

static void finds_one_system_call(void **state)
{
    (void)state;
    rig_need_tracefs();
    struct run run = COUNTERTOP("sweep", "--json", "--", KNOWN, "calls", "500000");
    assert_in_top_five(run, "/syscalls/sys_enter_getppid");
    assert_in_top_five(run, "/raw_syscalls/sys_enter");
}

static void says_what_a_short_command_did_not_cover(void **state)
{
    (void)state;
    rig_need_perf();
    /* This leaves descriptors for two events at a time. */
    struct run run =
        RUN("sh", "-c", "ulimit -n 70; exec \"$0\" sweep -I 400 -n 1 --json -e $1 -- true",
            testing_built("countertop"), "faults,minor-faults,major-faults,task-clock");
    assert_status(run, 0);
    const json_t *last = run_json_at(run_json(run.out), "3");
    assert_true(json_is_null(json_object_get(last, "value")));
    assert_true(json_is_null(json_object_get(last, "score")));
    assert_contains(run.err, "and 1 more: not covered");
    assert_contains(run.err, "ended in turn 1 of 2");
}

static void ranks_by_value_without_a_command(void **state)
{
    (void)state;
    sandbox_write("root/proc/meminfo", "MemTotal: 300 kB\nMemFree: 100 kB\nMemAvailable: 200 kB\n");
    struct run run =
        COUNTERTOP("sweep", "--sysroot", "root", "-n", "2", "-I", "5", "--format", "csv", "-e",
                   "MemFree,MemTotal", "MemAvailable", "system/memory/Mem");
    assert_status(run, 0);
    assert_true(text_starts_with(run.out, "name,baseline,value,unit,noise,score,coverage\n"
                                          "system/memory/MemTotal,,307200,B,"));
    assert_true(strstr(run.out, "MemAvailable,,204800,") < strstr(run.out, "MemFree,,102400,"));
    assert_contains(run.out, "MemAvailable,,204800,");
}

static struct run sweep_quickly(const char *command)
{
    return COUNTERTOP("sweep", "-n", "1", "-I", "5", "pgfault", "--", "sh", "-c", command);
}

static void ends_as_the_command_does(void **state)
{
    (void)state;
    assert_status(sweep_quickly("exit 7"), 7);
    struct run run = sweep_quickly("kill -TERM $PPID; exec sleep 30");
    assert_status(run, 143);
    assert_contains(run.out, "Measured");
    run = COUNTERTOP("sweep", "-n", "1", "-I", "5", "pgfault", "--", "no-such-program");
    assert_status(run, 127);
    assert_string_equal(run.out, "");
}

static void refuses_what_it_cannot_sweep(void **state)
{
    (void)state;
    struct run run = COUNTERTOP("sweep", "zzzzqqqq", "--", "touch", "ran");
    assert_status(run, 2);
    assert_contains(run.err, "nothing matches 'zzzzqqqq'");
    assert_status(RUN("test", "-e", "ran"), 1);
    run = COUNTERTOP("sweep", "-c", "a2xx");
    assert_status(run, 1);
    assert_contains(run.err, "this machine has no");
}

int main(void)
{
    /* Once tracefs is mounted it stays, so those tests come last. */
    const struct CMUnitTest tests[] = {
        sandbox_test(ranks_by_value_without_a_command),
        sandbox_test(ends_as_the_command_does),
        sandbox_test(refuses_what_it_cannot_sweep),
        sandbox_test(says_what_a_short_command_did_not_cover),
        sandbox_test(finds_page_faults),
        sandbox_test(finds_page_faults_among_tracepoints),
        sandbox_test(finds_one_system_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
