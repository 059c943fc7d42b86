/* The Sweep view. */
#include <stdio.h>
#include <string.h>

#include "tests/devices/support/device.h"
#include "tests/support/terminal.h"

/* In one step, as a file that is half written would be a failed read. */
static void set_free_memory(int kilobytes)
{
    FILE *file = fopen("root/proc/meminfo", "r+e");
    assert_non_null(file);
    fprintf(file, "MemTotal: 9000 kB\nMemAvailable: 5000 kB\nMemFree: %d kB\n", kilobytes);
    assert_int_equal(fclose(file), 0);
}

static struct test_terminal *start_on_memory(void)
{
    sandbox_write("root/proc/meminfo", "");
    set_free_memory(1000);
    struct test_terminal *term = TERM_COUNTERTOP("--sysroot", "root", "-e", "MemTotal");
    term_type(term, "5");
    term_expect(term, "choose what to sweep");
    return term;
}

static void sweep_words(struct test_terminal *term, const char *words)
{
    term_type(term, "e");
    term_click_on(term, "What matches some words");
    term_type(term, KEYS_ENTER);
    term_expect(term, "Sweep what matches");
    term_type(term, testing_format("%s" KEYS_ENTER, words));
}

static void ranks_by_value_then_by_what_moved(void **state)
{
    (void)state;
    struct test_terminal *term = start_on_memory();
    sweep_words(term, "system/memory/Mem");
    term_expect(term, "3 of 3 measured");
    term_expect_line(term, "MemAvailable +4.88 MiB");
    assert_true(strstr(term_text(term), "MemAvailable") < strstr(term_text(term), "MemFree"));
    term_type(term, "S");
    term_expect(term, "needs a baseline");
    term_type(term, "b");
    term_expect(term, "Nothing has moved");
    set_free_memory(4000);
    term_expect(term, "1 moved by more than its noise");
    term_expect_line(term, "MemFree +0.98 MiB");
    assert_true(strstr(term_text(term), "MemFree") < strstr(term_text(term), "MemAvailable"));

    term_type(term, " ");
    term_expect(term, "is now in the live selection");
    term_type(term, "x");
    term_expect(term, "Stopped");
    term_type(term, "1");
    term_expect_line(term, "3.91 MiB");
    term_type(term, "q");
    assert_int_equal(term_finish(term), 0);
}

static void sweeps_what_browse_lists(void **state)
{
    (void)state;
    struct test_terminal *term = start_on_memory();
    term_type(term, "/MemAvail" KEYS_ENTER "5e");
    term_click_on(term, "What Browse lists");
    term_type(term, KEYS_ENTER);
    term_expect_line(term, "system/memory/MemAvailable +4.88 MiB");
    term_expect_no(term, "MemTotal");
    term_resize(term, 20, 5);
    term_resize(term, 45, 12);
    term_expect(term, "4.88 MiB");
}

static void says_why_there_is_nothing_to_sweep(void **state)
{
    (void)state;
    struct test_terminal *term = start_on_memory();
    term_type(term, "b");
    term_expect(term, "No sweep is running");
    sweep_words(term, "zzzzqqqq");
    term_expect(term, "nothing matches");
    term_type(term, "\025a2xx" KEYS_ENTER);
    term_expect(term, "none of these events can be counted");
}

static void live_events_step_aside_and_come_back(void **state)
{
    (void)state;
    struct test_terminal *term = TERM_START(100, 24, device_runner("a630"), "a630", "countertop",
                                            "-I", "100", "-e", "PERF_SP_BUSY_CYCLES,MemTotal");
    term_expect_line(term, "SP_BUSY_CYCLES.* [0-9.]+ ");
    term_type(term, "5");
    sweep_words(term, "a6xx/VSC");
    term_expect(term, "1 live event stepped aside");
    term_expect_line(term, "VSC_BUSY_CYCLES +~[0-9]");
    term_type(term, "1");
    term_expect_line(term, "SP_BUSY_CYCLES.*stepped aside for the sweep");
    term_expect_line(term, "iB");
    term_type(term, "5x1");
    term_expect_no(term, "stepped aside");
    term_expect_line(term, "SP_BUSY_CYCLES.* [0-9.]+ (%|./s)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        terminal_test(ranks_by_value_then_by_what_moved),
        terminal_test(sweeps_what_browse_lists),
        terminal_test(live_events_step_aside_and_come_back),
        terminal_test(says_why_there_is_nothing_to_sweep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
