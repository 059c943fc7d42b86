/* The grammar of gator's events files. */
#include "catalogs/mali/gator.h"
#include "tests/unit/gator_support.h"

static struct catalog *read_text(void **state, const char *text)
{
    return MALI_READ(state, &gator_format, sandbox_write("events-Toy.xml", text));
}

static const struct event *read_event(void **state, const char *attributes)
{
    const char *text =
        testing_format("<category name='C'><event counter='e' %s/></category>", attributes);
    return mali_event(read_text(state, text), "e");
}

#define BUS                                                                                        \
    "<counter_set name='Bus_cnt' count='2'/>\n"                                                    \
    "<category name='Bus' counter_set='Bus_cnt'>\n"                                                \
    "  <event counter='Bus_ccnt' event='0xFF' title='Clock' name='Cycles'/>\n"                     \
    "  <event event='10' title='Read' name='any (all)' description='Reads'/>\n"                    \
    "  <event event='11' title='Read' name='any, all'/>\n"                                         \
    "  <event event='0x1' option_set='ports' title='Write' name='data' description='Writes'/>\n"   \
    "  <option_set name='ports'>\n"                                                                \
    "    <option event_delta='0x7c80000000' name='(port 0)' description='first'/>\n"               \
    "    <option event_delta='0x01-a' name='port 1'/>\n"                                           \
    "  </option_set>\n"                                                                            \
    "</category>\n"                                                                                \
    "<!-- <category name='Gone'><event counter='gone'/></category> -->\n"                          \
    "<spe name='Sampling'><event name='late'/></spe>\n"

static void a_root_makes_no_difference(void **state)
{
    const char *const forms[] = {BUS, "<?xml version='1.0'?><events>" BUS "</events>"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const struct catalog *catalog = read_text(state, forms[i]);
        assert_string_equal(mali_warnings(catalog),
                            "9: event_delta=\"0x01-a\" is not a hexadecimal number\n");
        assert_string_equal(catalog->name, "Toy");
        assert_int_equal(catalog->group_count, 1);
        assert_int_equal(catalog->event_count, 6);
        assert_int_equal(catalog->groups[0]->pool->slot_count, 2);
    }
}

static void events_are_named_and_placed(void **state)
{
    const struct catalog *catalog = read_text(state, BUS);
    const struct event *read = mali_event(catalog, "Read_any_all");
    assert_string_equal(read->full_name, "Toy/Bus/Read_any_all");
    assert_string_equal(read->label, "Read: any (all)");
    assert_int_equal(read->code, 0x10);
    assert_ptr_equal(read->placements[0].pool, catalog->pools[0]);
    assert_int_equal(mali_event(catalog, "Read_any_all-2")->code, 0x11);
    assert_int_equal(mali_event(catalog, "Bus_ccnt")->code, 0xff);
    assert_null(mali_event(catalog, "Bus_ccnt")->placements[0].pool);
}

static void options_add_to_the_code(void **state)
{
    const struct catalog *catalog = read_text(state, BUS);
    const struct event *good = mali_event(catalog, "Write_data.port_0");
    assert_true(good->has_code && good->code == UINT64_C(0x7c80000001));
    assert_ptr_equal(good->parent, mali_event(catalog, "Write_data"));
    assert_ptr_equal(good->placements[0].pool, catalog->pools[0]);
    assert_string_equal(good->description, "Writes - first");
    assert_null(good->unavailable);
    assert_contains(good->parent->unavailable, "options");

    const struct event *bad = mali_event(catalog, "Write_data.port_1");
    assert_false(bad->has_code);
    assert_attribute(bad, "terms", "(none)");
    assert_contains(bad->unavailable, "0x01-a");
}

static const char *category_x(int slots, int delta)
{
    return testing_format(
        "<counter_set name='S%d' count='%d'/><category name='X' counter_set='S%d'>"
        "<option_set name='o'><option event_delta='%d' name='a'/></option_set>"
        "<event event='0' option_set='o' name='E'/></category>",
        slots, slots, slots, delta);
}

static void repeated_names_stay_distinct(void **state)
{
    const struct catalog *catalog =
        read_text(state, testing_format("%s%s", category_x(1, 5), category_x(3, 7)));
    assert_string_equal(catalog->groups[0]->events[1]->full_name, "Toy/X/E.a");
    assert_string_equal(catalog->groups[1]->events[1]->full_name, "Toy/X-2/E.a");
    assert_int_equal(catalog->groups[0]->events[1]->code, 5);
    assert_int_equal(catalog->groups[1]->events[1]->code, 7);
    assert_int_equal(catalog->groups[1]->pool->slot_count, 3);
}

static void nested_sets_offer_each_event_once(void **state)
{
    const struct catalog *catalog =
        read_text(state, "<category name='FP'><counter_set name='FP_0_cnt' title='FP0' count='2'/>"
                         "<counter_set name='FP_1_cnt' title='FP1' count='3'/>"
                         "<event event='0x20' name='Busy'/></category>");
    assert_int_equal(catalog->event_count, 3);
    assert_int_equal(mali_event(catalog, "Busy.FP0")->placements[0].pool->slot_count, 2);
    assert_int_equal(mali_event(catalog, "Busy.FP1")->placements[0].pool->slot_count, 3);
    assert_int_equal(mali_event(catalog, "Busy.FP1")->code, 0x20);
}

static void attributes_say_how_to_show_it(void **state)
{
    static const struct {
        const char *attributes;
        enum event_kind kind;
        enum event_combine combine;
        double scale;
        const char *shown_unit;
    } cases[] = {
        {"", EVENT_COUNT, COMBINE_SUM, 1, "/s"},
        {"class='incident' units='bytes' multiplier='16'", EVENT_COUNT, COMBINE_SUM, 16, "B/s"},
        {"display='hertz' units='Hz' average_cores='yes'", EVENT_COUNT, COMBINE_SUM, 1, "Hz"},
        {"class='absolute' units='V' modifier='1000'", EVENT_LEVEL, COMBINE_SUM, 0.001, "V"},
        {"class='absolute' display='maximum'", EVENT_LEVEL, COMBINE_MAX, 1, ""},
        {"class='absolute' average_cores='true'", EVENT_LEVEL, COMBINE_MEAN, 1, ""},
        {"class='absolute' display='average' percentage='yes' multiplier='0.0001'", EVENT_LEVEL,
         COMBINE_MEAN, 0.01, "%"},
        {"class='activity' percentage='yes' multiplier='0.0001'", EVENT_ACTIVITY, COMBINE_SUM, 1,
         "%"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct event *event = read_event(state, cases[i].attributes);
        char unit[16];
        event_shown_unit(event, unit, sizeof unit);
        assert_int_equal(event->kind, cases[i].kind);
        assert_int_equal(event->combine, cases[i].combine);
        assert_near(event->scale, cases[i].scale, 1e-9);
        assert_string_equal(unit, cases[i].shown_unit);
        assert_string_equal(mali_warnings(event->catalog), "");
    }
    assert_int_equal(read_event(state, "activity_color1='0x7f00ff80'")->colour, 0x00ff80);
    assert_true(read_event(state, "color='0x0'")->has_colour);
    assert_attribute(read_event(state, "display='minimum'"), "display", "minimum");
    assert_attribute(read_event(state, "tracepoint='kmem/kmalloc'"), "tracepoint", "kmem:kmalloc");
    assert_string_equal(read_event(state, "description='a&#10;b&#x9b;c'")->description, "a b?c");
}

static void bad_attributes_are_warnings(void **state)
{
    static const struct {
        const char *name, *value;
        bool still_usable;
    } cases[] = {
        {"event", "0x1g", false},      {"event", "0x10000000000000000", false},
        {"multiplier", "0,01", false}, {"modifier", "0", false},
        {"class", "level", false},     {"option_set", "none", false},
        {"color", "red", true},        {"display", "sum", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *attribute = testing_format("%s=\"%s\"", cases[i].name, cases[i].value);
        const struct event *event = read_event(state, attribute);
        assert_contains(mali_warnings(event->catalog), testing_format("1: %s is not", attribute));
        assert_int_equal(event->unavailable == NULL, cases[i].still_usable);
    }
}

static void bad_structure_is_a_warning(void **state)
{
    const struct catalog *catalog = read_text(
        state, "<counter_set name='A' count='many'/><counter_set name='Z' count='0'/>\n"
               "<counter_set name='A' count='2'/>\n"
               "<event counter='stray'/>\n"
               "<category name='a' counter_set='A'><event name='codeless'/></category>\n"
               "<category name='b' counter_set='B'><event event='1' name='b'/></category>\n"
               "<category name='c' counter_set='C'><event counter='c' event='1'/></category>\n"
               "<category name='z' counter_set='Z'><event event='1' name='z'/></category>\n");
    assert_string_equal(
        mali_warnings(catalog),
        "2: name=\"A\" is not unique in the file, so this counter set is left out\n"
        "3: <event> is outside any category and left out\n"
        "1: count=\"many\" is not a number from 0 to 64\n"
        "4: <event> has no event attribute\n"
        "5: counter_set=\"B\" is not declared in this file, so its slots are unknown\n");
    assert_null(mali_event(catalog, "b")->unavailable);
    assert_contains(mali_event(catalog, "z")->unavailable, "no slots");
}

static void a_cut_off_file_is_an_error(void **state)
{
    const struct mali_read *read = *state;
    assert_null(read_text(state, "<category name='a'>\n<event counter='a'/>\n<event cou"));
    assert_contains(read->error.text, "events-Toy.xml:3");
    assert_contains(read->error.text, "cut off");
}

static void other_xml_is_left_alone(void **state)
{
    (void)state;
    assert_true(mali_recognises(&gator_format, "<!-- <a> -->\n<category name='a'/>"));
    assert_false(mali_recognises(&gator_format, "<categoryx/>"));
    assert_false(mali_recognises(&gator_format, "<?xml version='1.0'?>\n<events>\n"));
    assert_false(mali_recognises(&gator_format, "<metrics><category/></metrics>"));
    assert_false(mali_recognises(&gator_format, "<!-- <category/> --><database/>"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        mali_test(a_root_makes_no_difference),        mali_test(events_are_named_and_placed),
        mali_test(options_add_to_the_code),           mali_test(repeated_names_stay_distinct),
        mali_test(nested_sets_offer_each_event_once), mali_test(attributes_say_how_to_show_it),
        mali_test(bad_attributes_are_warnings),       mali_test(bad_structure_is_a_warning),
        mali_test(a_cut_off_file_is_an_error),        mali_test(other_xml_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
