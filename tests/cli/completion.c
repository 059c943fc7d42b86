/* The candidates, and the Tab key in real shells. */
#include <stdlib.h>

#include "tests/support/run.h"
#include "tests/support/terminal.h"

#define COMPLETE(...) COUNTERTOP("complete", "--", __VA_ARGS__)

static void save_preset(void)
{
    assert_status(COUNTERTOP("preset", "save", "quokka", "-e", "page-faults"), 0);
}

static void offers_what_may_come_next(void **state)
{
    (void)state;
    save_preset();
    assert_string_equal(COMPLETE("-I", "5", "doc").out, "doctor\n");
    assert_lacks(COMPLETE("").out, "complete");
    assert_string_equal(COMPLETE("stat", "--sysr").out, "--sysroot\n");
    assert_string_equal(COMPLETE("preset", "").out, "list\nshow\nsave\ndelete\n");
    assert_string_equal(COMPLETE("preset", "show", "quo").out, "quokka\n");
    assert_string_equal(COMPLETE("-Pquo").out, "-Pquokka\n");
    assert_string_equal(COMPLETE("--theme", "gru").out, "gruvbox\n");
    assert_string_equal(COMPLETE("-c", "a6xx", "-c", "a2").out, "a2xx\n");
    assert_string_equal(COMPLETE("--events=a,b,CPU-MIG").out, "--events=a,b,cpu-migrations\n");
    assert_string_equal(COMPLETE("-e", "system/cpu/bu").out, "system/cpu/busy\n");
    assert_string_equal(COMPLETE("-c", "a6xx", "-e", "cpu-mig").out, "");
    assert_status(COMPLETE("-e", "x"), 0);
    assert_status(COMPLETE("-o", "x"), 1);
    assert_status(COMPLETE("replay", "x"), 1);
    assert_status(COMPLETE("stat", "--", "ls", "-e"), 1);
}

static void press_tab(const char *name, const char *start, const char *load)
{
    static const struct {
        const char *typed, *completed;
    } cases[] = {
        {"stat -e page-faults,cpu-mig", "stat -e page-faults,cpu-migrations"},
        {"--events=cycles:u,system/cpu/bu", "--events=cycles:u,system/cpu/busy"},
        {"-P quo", "-P quokka"},
        {"replay womb", "replay wombat.jsonl"},
    };
    testing_need_program(name);
    save_preset();
    sandbox_write("wombat.jsonl", "");
    struct test_terminal *term =
        TERM_START(200, 24, testing_format("PATH=%s:%s", testing_built("."), getenv("PATH")),
                   testing_format("SCRIPT=%s.%s", testing_source("packaging/countertop"), name),
                   "/bin/sh", "-c", start);
    term_type(term, testing_format("%s; echo rea''dy\r", load));
    term_expect(term, "ready");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        /* The full stop tells a completion from a suggestion. Ctrl-U clears the line. */
        term_type(term, testing_format("countertop %s\t.", cases[i].typed));
        term_expect_line(term, testing_format("countertop %s ?\\.", cases[i].completed));
        term_type(term, "\025");
    }
}

static void completes_in_bash(void **state)
{
    (void)state;
    press_tab("bash", "exec bash --norc", ". \"$SCRIPT\"");
}

static void completes_in_zsh(void **state)
{
    (void)state;
    press_tab("zsh", "cp \"$SCRIPT\" _countertop && exec zsh -f",
              "bindkey -e; fpath+=$PWD; autoload compinit; compinit -u -D");
}

static void completes_in_fish(void **state)
{
    (void)state;
    press_tab("fish", "exec fish --no-config", "source $SCRIPT");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(offers_what_may_come_next),
        terminal_test(completes_in_bash),
        terminal_test(completes_in_zsh),
        terminal_test(completes_in_fish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
