/* `countertop catalog`, and the five sample files as they were copied out of web viewers. */
#include <unistd.h>

#include "tests/support/run.h"
#include "tests/support/sandbox.h"

static json_int_t number_at(const json_t *root, const char *path)
{
    const json_t *value = run_json_at(root, path);
    assert_true(json_is_integer(value));
    return json_integer_value(value);
}

static const char *text_at(const json_t *root, const char *path)
{
    const json_t *value = run_json_at(root, path);
    assert_true(json_is_string(value));
    return json_string_value(value);
}

static const json_t *json_of(struct run run)
{
    assert_status(run, 0);
    return run_json(run.out);
}

static const char *widget(void)
{
    return testing_source("tests/fixtures/catalog-version-1.json");
}

static const char *write_faulty(void)
{
    return sandbox_write("faulty.txt", "A title\n"
                                       "{\"version\": 1, \"catalog\": \"faulty\", \"groups\": [\n"
                                       "{\"name\": \"g\", \"events\": [{\"name\": \"A\"},\n"
                                       "{\"name\": \"B\", \"\\u001b[2J\": 1}]}]}\n");
}

static void check_counts_each_event_once(void **state)
{
    (void)state;
    const json_t *report = json_of(COUNTERTOP("catalog", "check", "--json", widget()));
    assert_int_equal(number_at(report, "events"), 7);
    assert_int_equal(number_at(report, "metrics"), 1);
    assert_string_equal(text_at(report, "groups.0.name"), "FE");
    assert_int_equal(number_at(report, "groups.0.slots"), 3);
    assert_int_equal(number_at(report, "groups.0.events"), 3);
    assert_true(json_is_null(run_json_at(report, "groups.3.slots")));
    assert_int_equal(json_array_size(run_json_at(report, "warnings")), 0);
}

static void check_sums_catalogs_and_places_warnings(void **state)
{
    (void)state;
    const char *faulty = write_faulty();
    const json_t *report = json_of(COUNTERTOP("catalog", "check", "--json", widget(), faulty));
    assert_int_equal(number_at(report, "events"), 9);
    assert_int_equal(number_at(report, "catalogs.1.events"), 2);
    assert_string_equal(text_at(report, "warnings.0.file"), faulty);
    assert_int_equal(number_at(report, "warnings.0.line"), 4);

    struct run run = COUNTERTOP("catalog", "check", widget(), "faulty.txt");
    assert_status(run, 0);
    assert_contains(run.out, "widget (Widget 100): 7 events, 1 metric\n");
    assert_contains(run.out, "2 catalogs: 9 events, 1 metric\n");
    assert_contains(run.out, "faulty.txt:4: warning: B: unknown key");
    assert_lacks(run.out, "\x1b");
}

static void failures_have_their_statuses(void **state)
{
    (void)state;
    struct run run = COUNTERTOP("catalog", "add", widget(), sandbox_write("cut", "[\n{\"a\": "));
    assert_status(run, 1);
    assert_contains(run.err, "cut:2: the file is cut off");
    assert_string_equal(run.out, "");
    assert_status(COUNTERTOP("catalog", "check", "widget"), 1);
    assert_status(COUNTERTOP("catalog", "remove", "widget"), 1);
    assert_status(COUNTERTOP("catalog", "check"), 2);
    assert_status(COUNTERTOP("catalog", "sort"), 2);
}

static void an_added_catalog_is_known_until_removed(void **state)
{
    (void)state;
    assert_status(RUN("cp", widget(), "mine.json"), 0);
    assert_status(COUNTERTOP("catalog", "add", "mine.json"), 0);
    assert_int_equal(unlink("mine.json"), 0);

    const json_t *entry =
        run_json_named(json_of(COUNTERTOP("catalog", "list", "--json", "-c", "widget")), "widget");
    assert_string_equal(text_at(entry, "origin"), "added");
    assert_contains(text_at(entry, "source.0"), "/mine.json");
    assert_true(json_is_false(run_json_at(entry, "available")));
    assert_int_equal(number_at(entry, "events"), 7);
    assert_contains(COUNTERTOP("catalog", "list").out, "Widget 100");

    const json_t *plan =
        json_of(COUNTERTOP("plan", "--json", "-e", "widget/CYC,widget/mode2/MISS"));
    const json_t *cycles = run_json_named(run_json_at(plan, "passes.0.events"), "CYC");
    assert_string_equal(text_at(cycles, "config"), "0x2001e");

    assert_status(COUNTERTOP("catalog", "remove", "widget"), 0);
    assert_lacks(COUNTERTOP("catalog", "list").out, "Widget 100");
}

static void the_glossary_finds_bare_names(void **state)
{
    (void)state;
    sandbox_write("gpu.json", "{\"version\": 1, \"catalog\": \"gpu\", \"backend\": \"adreno\", "
                              "\"groups\": [{\"name\": \"g\", \"events\": ["
                              "{\"name\": \"SP_ICL1_MISSES\"}, {\"name\": \"TP_STARVE\"}]}]}");
    const json_t *found = json_of(COUNTERTOP("list", "--json", "-c", "gpu.json", "cache", "miss"));
    assert_int_equal(json_array_size(found), 1);
    assert_string_equal(text_at(found, "0.name"), "SP_ICL1_MISSES");
    found = json_of(COUNTERTOP("list", "--json", "-c", "gpu.json", "stall"));
    assert_int_equal(json_array_size(found), 1);
    assert_string_equal(text_at(found, "0.name"), "TP_STARVE");
}

static const json_t *check_sample(const char *name)
{
    const char *path = testing_shared(testing_format("samples/%s", name));
    return json_of(COUNTERTOP("catalog", "check", "--json", path));
}

static json_int_t sum_over_groups(const json_t *report, const char *key)
{
    const json_t *groups = run_json_at(report, "groups");
    json_int_t sum = 0;
    for (size_t i = 0; i < json_array_size(groups); i++)
        sum += number_at(json_array_get(groups, i), key);
    return sum;
}

static void gpu_samples_open_as_they_are(void **state)
{
    (void)state;
    const json_t *report = check_sample("a2xx_perfcntrs.json.txt");
    assert_int_equal(json_array_size(run_json_at(report, "groups")), 13);
    assert_int_equal(sum_over_groups(report, "slots"), 41);

    report = check_sample("a6xx_perfcntrs.xml.txt");
    assert_int_equal(json_array_size(run_json_at(report, "groups")), 16);
    assert_int_equal(number_at(report, "events"), 543);
    assert_int_equal(json_array_size(run_json_at(report, "warnings")), 3);
    assert_int_equal(number_at(report, "warnings.0.line"), 7);

    report = check_sample("events-Mali-Midgard.xml.txt");
    assert_int_equal(number_at(report, "events"), 14);
    assert_contains(text_at(report, "warnings.0.message"), "0x01-a");
}

static void cpu_samples_open_as_they_are(void **state)
{
    (void)state;
    const json_t *report = check_sample("power6-events.txt");
    assert_int_equal(json_array_size(run_json_at(report, "groups")), 24);
    assert_int_equal(sum_over_groups(report, "events"), 93);
    assert_int_equal(number_at(report, "events"), 84);
    assert_int_equal(number_at(check_sample("amdzen2-data-fabric.json.txt"), "events"), 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(check_counts_each_event_once),
        sandbox_test(check_sums_catalogs_and_places_warnings),
        sandbox_test(failures_have_their_statuses),
        sandbox_test(an_added_catalog_is_known_until_removed),
        sandbox_test(the_glossary_finds_bare_names),
        sandbox_test(gpu_samples_open_as_they_are),
        sandbox_test(cpu_samples_open_as_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
