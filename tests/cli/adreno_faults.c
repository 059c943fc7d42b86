/* Each fault of the msm model ends in a gap or a clear message, while the CPU is still counted. */
#include <math.h>

#include "tests/cli/adreno_support.h"

#define CPU "system/memory/used"
enum { SETTLED = 3 };

struct subject {
    const char *device, *event, *block;
    uint32_t code;
};

static const struct subject STREAM = {"a630", "PERF_SP_STALL_CYCLES_TP", "SP", 4};
static const struct subject REGISTERS = {"a630-legacy", "PERF_SP_STALL_CYCLES_TP", "SP", 4};
static const struct subject A2XX = {"a200", "RBBM1_TC_BUSY", "RBBM", 10};

static double expected(struct subject subject)
{
    return adreno_model_percent(subject.device, subject.block, subject.code);
}

struct outcome {
    const char *err;
    struct adreno_series gpu;
};

/* Counts during a script, which runs among the faults. Its `frames N` waits for N more of them. */
static struct outcome count_during(struct subject subject, const char *script)
{
    const char *command = testing_format(
        "frames() { n=$(($(wc -l <../../out) + $1)); "
        "while [ $(wc -l <../../out) -lt $n ]; do sleep 0.02; done; }; cd $MODEL_ROOT/faults; %s",
        script);
    struct run run =
        ON_DEVICE(subject.device, "stat", "--dev-mem", "--json", "-o", "out", "-a", "-I", "50",
                  "-e", subject.event, "-e", CPU, "--", "sh", "-c", command);
    assert_status(run, 0);
    struct outcome outcome = {.err = run.err};
    const char *lines = sandbox_read("out");
    assert_int_equal(adreno_series(lines, CPU, "value").gaps, 0);
    outcome.gpu = adreno_series(lines, subject.event, "value");
    /* The command's end cuts the last frame short. */
    outcome.gpu.gaps -= isnan(outcome.gpu.values[--outcome.gpu.count]) != 0;
    /* A wrong count is out by far more than a busy host's timing. */
    for (size_t i = 0; i < outcome.gpu.count; i++)
        assert_false(outcome.gpu.values[i] > 3 * expected(subject));
    return outcome;
}

static void assert_recovers(struct subject subject, const char *fault)
{
    struct outcome outcome = count_during(
        subject, testing_format("frames 1; : >%s; frames 7; test ! -e %s", fault, fault));
    assert_true(!isnan(outcome.gpu.values[0]));
    assert_in_range(outcome.gpu.gaps, 1, 4);
    assert_near(adreno_median(&outcome.gpu, SETTLED), expected(subject), 0.01);
}

static void assert_unharmed(struct subject subject, const char *fault)
{
    device_fault(subject.device, fault, "");
    struct outcome outcome = count_during(subject, "frames 5");
    assert_int_equal(outcome.gpu.gaps, 0);
    assert_near(adreno_median(&outcome.gpu, 5), expected(subject), 0.01);
}

static void assert_refused(struct subject subject, const char *fault, const char *message)
{
    device_fault(subject.device, fault, "");
    struct outcome outcome = count_during(subject, testing_format("frames 1; rm %s", fault));
    assert_contains(outcome.err, message);
    assert_int_equal(outcome.gpu.gaps, outcome.gpu.count);
}

static void a_busy_stream_is_named(void **state)
{
    (void)state;
    assert_refused(STREAM, "busy", "another program has the GPU's one counter stream");
}

static void missing_permission_is_named(void **state)
{
    (void)state;
    assert_refused(STREAM, "permission", "counter stream needs CAP_PERFMON");
    assert_refused(REGISTERS, "permission", "sudo");
    assert_refused(REGISTERS, "lockdown", "locked down");
    device_fault("a630", "no-access", "");
    assert_contains(ON_DEVICE("a630", "doctor").out, "renderD128: Permission denied");
}

static void missing_firmware_and_a_hang_are_named(void **state)
{
    (void)state;
    assert_refused(REGISTERS, "hang", "it may be hung");
    assert_contains(sandbox_read("a630-legacy/state"), "profilers: 0");
    device_fault("a630", "no-firmware", "");
    assert_contains(ON_DEVICE("a630", "doctor").out, "missing firmware");
}

static void slots_that_are_left_are_still_used(void **state)
{
    (void)state;
    device_fault("a630", "taken", "SP");
    struct run run = ON_DEVICE("a630", "stat", "--json", "-I", "50", "-n", "3", "-e",
                               "PERF_SP_BUSY_CYCLES,PERF_SP_STALL_CYCLES_TP,PERF_TP_BUSY_CYCLES");
    assert_contains(run.err, "another program holds slots of SP, and leaves 1");
    assert_int_equal(adreno_series(run.out, "PERF_SP_BUSY_CYCLES", "value").gaps +
                         adreno_series(run.out, "PERF_SP_STALL_CYCLES_TP", "value").gaps,
                     3);
    struct adreno_series other = adreno_series(run.out, "PERF_TP_BUSY_CYCLES", "value");
    assert_near(adreno_median(&other, 3), adreno_model_percent("a630", "TP", 0), 0.01);
}

static void a_group_that_the_kernel_lacks_costs_only_itself(void **state)
{
    (void)state;
    device_fault("a630", "chip", "0x43050a01"); /* an a7xx catalog on an a6xx table */
    struct run run = ON_DEVICE("a630", "stat", "--json", "-I", "50", "-n", "1", "-e",
                               "BV_SP/PERF_SP_BUSY_CYCLES,PERF_VSC_BUSY_CYCLES");
    assert_contains(run.err, "the kernel has no group BV_SP");
    assert_int_equal(adreno_series(run.out, "PERF_VSC_BUSY_CYCLES", "value").gaps, 0);
}

static void a_system_wide_switch_is_left_to_the_user(void **state)
{
    (void)state;
    static const char control[] = "a630-legacy/sys/devices/platform/5000000.gpu/power/control";
    assert_refused(REGISTERS, "no-sysprof",
                   "echo on | sudo tee /sys/bus/platform/devices/5000000.gpu/power/control");
    assert_string_equal(sandbox_read(control), "auto\n");
    sandbox_write(control, "on\n");
    device_fault("a630-legacy", "sleep", "");
    assert_unharmed(REGISTERS, "no-sysprof");
}

static void interrupted_calls_and_short_reads_lose_nothing(void **state)
{
    (void)state;
    assert_unharmed(STREAM, "short-read");
    assert_unharmed(STREAM, "interrupt");
    assert_unharmed(REGISTERS, "interrupt");
}

static void a_low_word_wraps_unnoticed(void **state)
{
    (void)state;
    assert_int_equal(count_during(REGISTERS, "frames 8").gpu.gaps, 0);
    assert_int_equal(count_during(A2XX, "frames 8").gpu.gaps, 0);
}

static void a_counter_that_may_have_lapped_is_a_gap(void **state)
{
    (void)state;
    struct outcome outcome =
        count_during(A2XX, "frames 1; kill -STOP $PPID; sleep 1.4; kill -CONT $PPID; frames 5");
    assert_true(outcome.gpu.gaps >= 1);
    assert_near(adreno_median(&outcome.gpu, SETTLED), expected(A2XX), 0.01);
}

static void a_reset_is_a_gap(void **state)
{
    (void)state;
    assert_recovers(STREAM, "reset");
    assert_recovers(REGISTERS, "reset");
    assert_recovers(A2XX, "reset");
}

static void power_collapse_is_a_gap(void **state)
{
    (void)state;
    assert_recovers(REGISTERS, "suspend");
    assert_unharmed(REGISTERS, "sleep");
}

static void dropped_samples_and_torn_values_are_gaps(void **state)
{
    (void)state;
    assert_recovers(STREAM, "overflow");
    assert_recovers(STREAM, "torn");
    assert_recovers(REGISTERS, "torn");
}

static void a_select_that_is_overwritten_is_a_gap(void **state)
{
    (void)state;
    assert_recovers(REGISTERS, "stolen");
    assert_recovers(A2XX, "stolen");
}

static void a_sleeping_gpu_is_a_gap_until_it_wakes(void **state)
{
    (void)state;
    struct outcome outcome =
        count_during(STREAM, "frames 1; : >sleep; frames 5; rm sleep; frames 7");
    assert_true(outcome.gpu.gaps >= 2);
    assert_near(adreno_median(&outcome.gpu, SETTLED), expected(STREAM), 0.01);
    device_fault("a630", "sleep", "");
    assert_contains(ON_DEVICE("a630", "stat", "-I", "50", "-n", "1", "-e", STREAM.event).out,
                    "<asleep>");
}

/* Awake half of the time, of which the first and last few milliseconds go unsampled. */
static void naps_are_not_filled_in(void **state)
{
    (void)state;
    device_fault("a630", "naps", "");
    struct run run =
        ON_DEVICE("a630", "stat", "--json", "-I", "800", "-n", "1", "-e", STREAM.event);
    assert_near(adreno_series(run.out, STREAM.event, "value").values[0], 0.45 * expected(STREAM),
                0.2);
    assert_true(adreno_series(run.out, STREAM.event, "coverage").values[0] < 1);
}

static void an_unplugged_gpu_is_a_gap(void **state)
{
    (void)state;
    const struct subject subjects[] = {STREAM, REGISTERS};
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        struct outcome outcome = count_during(subjects[i], "frames 1; : >unplug; frames 4");
        assert_true(!isnan(outcome.gpu.values[0]));
        assert_true(outcome.gpu.gaps >= 3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_busy_stream_is_named),
        sandbox_test(missing_permission_is_named),
        sandbox_test(missing_firmware_and_a_hang_are_named),
        sandbox_test(slots_that_are_left_are_still_used),
        sandbox_test(a_group_that_the_kernel_lacks_costs_only_itself),
        sandbox_test(a_system_wide_switch_is_left_to_the_user),
        sandbox_test(interrupted_calls_and_short_reads_lose_nothing),
        sandbox_test(a_low_word_wraps_unnoticed),
        sandbox_test(a_counter_that_may_have_lapped_is_a_gap),
        sandbox_test(a_reset_is_a_gap),
        sandbox_test(power_collapse_is_a_gap),
        sandbox_test(dropped_samples_and_torn_values_are_gaps),
        sandbox_test(a_select_that_is_overwritten_is_a_gap),
        sandbox_test(a_sleeping_gpu_is_a_gap_until_it_wakes),
        sandbox_test(naps_are_not_filled_in),
        sandbox_test(an_unplugged_gpu_is_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
