/* A copy of the program that has file capabilities, run by a user who has none. */
#include <string.h>
#include <sys/stat.h>

#include "tests/cli/installed.h"

#define NOBODY "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"
#define AS_NOBODY(...) RUN(NOBODY, installed_path(BINDIR "/countertop"), __VA_ARGS__)
#define NONE ":\t0000000000000000\n"

static void install(void)
{
#ifdef __SANITIZE_ADDRESS__
    testing_skip("the leak checker cannot trace a program that has file capabilities");
#endif
    testing_need_root();
    testing_need_program("setpriv");
    testing_need_program("setcap");
    installed_make("install");
}

static void grant(const char *capabilities)
{
    const char *probe = sandbox_path("grep");
    assert_status(RUN("sh", "-c", "cp \"$(command -v grep)\" \"$0\"", probe), 0);
    RUN("setcap", capabilities, probe);
    struct run run = RUN(NOBODY, probe, "CapPrm", "/proc/self/status");
    if (run.status != 0 || strstr(run.out, NONE))
        testing_skip("file capabilities have no effect here");
    assert_status(RUN("setcap", capabilities, installed_path(BINDIR "/countertop")), 0);
}

static void loads_no_plugin_that_the_user_names(void **state)
{
    (void)state;
    install();
    const char *plugin = installed_build_example("example", "");
    assert_status(AS_NOBODY("list", "-c", "folder", "--plugin", plugin), 0);
    grant("cap_perfmon=ep");
    struct run run = AS_NOBODY("list", "-c", "folder", "--plugin", plugin);
    assert_status(run, 2);
    assert_contains(run.err, "with file capabilities, only the plugins in " PLUGINDIR);
}

/* The sandbox stands for a folder that a user has linked the program into. */
static void takes_nothing_from_beside_itself(void **state)
{
    (void)state;
    install();
    const char *plugin = installed_build_example("example", "s/\"folder\"/\"planted\"/");
    assert_status(RUN("install", "-D", plugin, installed_path(PLUGINDIR "/planted.so")), 0);
    sandbox_write("root" PKGDATADIR "/catalogs/presets/planted.json",
                  "{\"version\": 1, \"events\": []}");
    assert_int_equal(
        chmod(sandbox_write("root" BINDIR "/countertop-serve", "#!/bin/sh\necho planted\n"), 0755),
        0);
    for (int raised = 0; raised < 2; raised++) {
        if (raised)
            grant("cap_perfmon=ep");
        const struct run runs[] = {AS_NOBODY("list", "-c", "planted"), AS_NOBODY("preset", "list"),
                                   AS_NOBODY("serve", "--listen", "nowhere")};
        for (size_t i = 0; i < COUNT_OF(runs); i++)
            testing_contains(runs[i].out, "planted", !raised, __FILE__, __LINE__);
    }
}

static void keeps_only_what_counting_needs(void **state)
{
    (void)state;
    install();
    grant("cap_perfmon,cap_dac_override=ep");
    struct run run =
        AS_NOBODY("stat", "-e", "cpu-clock", "-a", "--", "sh", "-c", "grep Cap /proc/$PPID/status");
    assert_status(run, 0);
    assert_contains(run.out, "CapPrm:\t0000004000000000\n");
    assert_contains(run.out, "perf/software/cpu-clock");
    assert_lacks(run.out, "user only");

    sandbox_write("roots", "kept\n");
    assert_status(AS_NOBODY("list", "-o", "roots"), 1);
    assert_string_equal(sandbox_read("roots"), "kept\n");
}

/* The user's inheritable set would give the capability to any file that asks for it. */
static void passes_nothing_to_a_command(void **state)
{
    (void)state;
    install();
    grant("cap_perfmon=eip");
    struct run run =
        RUN(NOBODY, "--inh-caps=+perfmon", installed_path(BINDIR "/countertop"), "stat", "-e",
            "page-faults", "--", "sh", "-c", "grep Cap /proc/self/status; ls -l /proc/self/fd");
    assert_status(run, 0);
    assert_contains(run.out, "CapInh" NONE "CapPrm" NONE "CapEff" NONE);
    assert_contains(run.out, "CapAmb" NONE);
    assert_lacks(run.out, "perf_event");
}

static void passes_nothing_to_a_transport(void **state)
{
    (void)state;
    install();
    grant("cap_perfmon=eip");
    struct run run = RUN(NOBODY, "--inh-caps=+perfmon", installed_path(BINDIR "/countertop"),
                         "list", "--via", "tr '\\t' = </proc/self/status | grep Cap >&2 #");
    assert_contains(run.err, "CapInh:=0000000000000000\nCapPrm:=0000000000000000\n");
    assert_contains(run.err, "CapAmb:=0000000000000000\n");
}

static void refuses_to_run_as_another_user(void **state)
{
    (void)state;
    install();
    grant("cap_perfmon=ep");
    assert_int_equal(chmod(installed_path(BINDIR "/countertop"), 04755), 0);
    struct run run = AS_NOBODY("stat", "--", "id");
    assert_status(run, 1);
    assert_contains(run.err, "does not run set-user-ID");
    assert_string_equal(run.out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(loads_no_plugin_that_the_user_names),
        sandbox_test(takes_nothing_from_beside_itself),
        sandbox_test(keeps_only_what_counting_needs),
        sandbox_test(passes_nothing_to_a_command),
        sandbox_test(passes_nothing_to_a_transport),
        sandbox_test(refuses_to_run_as_another_user),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
