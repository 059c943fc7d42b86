/* Arm's and Mesa's files, and the built-in Mali catalog, through the real program. */
#include <stdlib.h>

#include "tests/support/run.h"
#include "tests/support/sandbox.h"

static const char *text_at(const json_t *root, const char *path)
{
    const char *text = json_string_value(run_json_at(root, path));
    assert_non_null(text);
    return text;
}

static json_int_t number_at(const json_t *root, const char *path)
{
    assert_true(json_is_integer(run_json_at(root, path)));
    return json_integer_value(run_json_at(root, path));
}

static const json_t *result_of(struct run run, int status)
{
    assert_status(run, status);
    return run_json(run.out);
}

static void the_built_in_is_listed_without_a_flag(void **state)
{
    (void)state;
    const json_t *list = result_of(COUNTERTOP("list", "--json", "Midgard"), 0);
    const json_t *fragment = run_json_named(list, "ARM_Mali-Midgard_fragment");
    assert_string_equal(text_at(fragment, "catalog"), "mali-midgard");
    assert_string_equal(text_at(fragment, "kind"), "activity");
    assert_true(json_is_false(
        run_json_at(run_json_named(list, "ARM_Mali-Midgard_Filmstrip.1_60_s"), "available")));
}

static void a_counter_set_limits_the_plan(void **state)
{
    (void)state;
    const char *file =
        sandbox_write("events-Bus.xml",
                      "<counter_set name='Bus_cnt' count='2'/>\n"
                      "<category name='Bus' counter_set='Bus_cnt'>\n"
                      "<option_set name='ports'><option event_delta='0x20' name='a'/>\n"
                      "<option event_delta='0x40' name='b'/></option_set>\n"
                      "<event event='1' option_set='ports' name='Read'/>\n"
                      "<event event='2' name='Stall'/><event counter='Bus_ccnt' event='0xff'/>\n"
                      "</category>\n");
    const json_t *plan =
        result_of(COUNTERTOP("plan", "--json", "-c", file, "-e", "Read.a,Read.b,Bus_ccnt"), 0);
    const json_t *events = run_json_at(plan, "passes.0.events");
    assert_string_equal(text_at(run_json_named(events, "Read.b"), "config"), "0x41");
    assert_string_equal(text_at(run_json_named(events, "Bus_ccnt"), "config"), "0xff");

    plan = result_of(COUNTERTOP("plan", "--json", "-c", file, "-e", "Read.a,Read.b,Stall"), 3);
    assert_contains(text_at(plan, "conflict.reason"), "Bus_cnt");
    assert_int_equal(json_array_size(run_json_at(plan, "passes")), 2);
}

static void the_pasted_sample_opens_as_it_is(void **state)
{
    (void)state;
    const char *sample = testing_shared("samples/events-Mali-Midgard.xml.txt");
    const json_t *check = result_of(COUNTERTOP("catalog", "check", "--json", sample), 0);
    assert_int_equal(number_at(check, "events"), 14);
    assert_int_equal(json_array_size(run_json_at(check, "groups")), 6);
    assert_int_equal(number_at(check, "groups.3.slots"), 1);
    assert_int_equal(json_array_size(run_json_at(check, "warnings")), 1);
    assert_int_equal(number_at(check, "warnings.0.line"),
                     strtol(RUN("grep", "-n", "0x01-a", sample).out, NULL, 10));
}

static void a_folder_holds_the_sum_of_its_files(void **state)
{
    (void)state;
    const char *script = "{ echo '<all>'; find \"$0\" -name '*.xml' -exec grep -hv '^<?xml' {} +;"
                         " echo '</all>'; } | xmllint --xpath 'count(//category/event)' -";
    const char *const folders[] = {"corpus/gator", "corpus/panfrost"};
    testing_need_program("xmllint");
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = testing_shared(folders[i]);
        const json_t *check = result_of(COUNTERTOP("catalog", "check", "--json", folder), 0);
        assert_int_equal(number_at(check, "events"),
                         strtol(RUN("sh", "-c", script, folder).out, NULL, 10));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_built_in_is_listed_without_a_flag),
        sandbox_test(a_counter_set_limits_the_plan),
        sandbox_test(the_pasted_sample_opens_as_it_is),
        sandbox_test(a_folder_holds_the_sum_of_its_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
