/* Mesa's counter files for Mali GPUs. */
#include "catalogs/mali/panfrost.h"
#include "tests/unit/gator_support.h"

static struct catalog *read_text(void **state, const char *text)
{
    return MALI_READ(state, &panfrost_format, sandbox_write("G57.xml", text));
}

static void counters_have_a_block_and_an_offset(void **state)
{
    const struct catalog *catalog =
        read_text(state, "<!-- notice --><metrics id='TNAx'>"
                         "<category name='First'><event offset='10' counter='JOBS'/></category>"
                         "<category name='L2 Cache'><event offset='031' counter='BEATS' title='Bus'"
                         " name='Read' units='bytes' multiplier='16'/></category></metrics>");
    assert_string_equal(mali_warnings(catalog), "");
    assert_string_equal(catalog->backend_name, "mali");
    assert_attribute(catalog, "product", "G57");
    assert_attribute(catalog, "product_id", "0x9001,0x9003");
    assert_attribute(catalog, "family", "Valhall");
    assert_attribute(mali_event(catalog, "JOBS"), "block", "front_end");
    assert_int_equal(mali_event(catalog, "JOBS")->code, 10);

    const struct event *beats = mali_event(catalog, "BEATS");
    assert_string_equal(beats->full_name, "G57/L2_Cache/BEATS");
    assert_string_equal(beats->label, "Bus: Read");
    assert_attribute(beats, "block", "memory");
    assert_attribute(beats, "offset", "31");
    assert_string_equal(beats->unit, "B");
    assert_near(beats->scale, 16, 1e-9);
    assert_int_equal(beats->placement_count, 0);
}

static void bad_entries_are_warnings(void **state)
{
    const struct catalog *catalog =
        read_text(state, "<metrics id='TNEWx'><category name='Tiler'>\n"
                         "<event offset='3' counter='HEADER'/>\n"
                         "<event offset='128' counter='BEYOND'/>\n"
                         "<event offset='5'/>\n"
                         "<event offset='4' counter='GOOD'/></category>\n"
                         "<category/><category/><category/>\n"
                         "<category name='Fifth'><event offset='4' counter='LOST'/></category>\n"
                         "</metrics>\n<metrics/>");
    assert_string_equal(mali_warnings(catalog),
                        "2: offset=\"3\" is not a number from 4 to 127\n"
                        "3: offset=\"128\" is not a number from 4 to 127\n"
                        "4: <event> has no counter attribute\n"
                        "7: name=\"Fifth\" is not one of the GPU's four blocks\n"
                        "9: what follows </metrics> is left out; a file describes one GPU\n");
    assert_attribute(catalog, "product", "TNEWx");
    assert_attribute(catalog, "product_id", "(none)");
    assert_attribute(mali_event(catalog, "BEYOND"), "offset", "(none)");
    assert_non_null(mali_event(catalog, "LOST")->unavailable);
    assert_null(mali_event(catalog, "GOOD")->unavailable);
}

static void other_metrics_are_left_alone(void **state)
{
    (void)state;
    assert_false(mali_recognises(&panfrost_format, "<metrics version='1'><set/></metrics>"));
    assert_false(mali_recognises(&panfrost_format, "<category name='Tiler'/>"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        mali_test(counters_have_a_block_and_an_offset),
        mali_test(bad_entries_are_warnings),
        mali_test(other_metrics_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
