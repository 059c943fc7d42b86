/* OProfile's files, on small examples. */
#include "tests/unit/pmu_events_support.h"

static void unit_masks_become_options(void **state)
{
    sandbox_write("i386/chip/unit_masks", "name:stalls type:exclusive default:total\n"
                                          "\t0x2 extra: any Any stall\n"
                                          "\t0x1 extra:cmask=10,inv total All of them\n"
                                          "    0x1 extra:edge,any,pebs starts\n"
                                          "name:lines type:bitmask default:0x3\n"
                                          "\t0x1 Clean lines\n"
                                          "\t0x2 Dirty lines\n"
                                          "name:own type:mandatory default:0x40\n"
                                          "\t0x40 extra:cmask=a own This core\n");
    sandbox_write("i386/chip/events",
                  "event:0xC2 counters:cpuid um:stalls minimum:1 filter:3 name:stalls :\n"
                  "name:EVICT um:lines,own counters:0,3 event:0X1e0 :Evicted: # all\n");
    const struct catalog *chip = CPU_LOAD(state, "i386/chip");
    assert_string_equal(cpu_warnings(chip), "");
    assert_string_equal(chip->name, "i386-chip");
    assert_string_equal(chip->backend_name, "perf");
    assert_string_equal(attributes_get(&chip->attributes, "arch"), "x86");
    assert_int_equal(cpu_count(chip, EVENT_COUNT), 2);
    assert_int_equal(chip->pools[0]->slot_count, 0);

    const struct event *stalls = catalog_find_event(chip, "stalls");
    assert_string_equal(cpu_summary(stalls), "event=0xc2,umask=0x1,cmask=0x10,inv=0x1; core any");
    assert_string_equal(stalls->description, "All of them");
    assert_string_equal(attributes_get(&stalls->attributes, "filter"), "3");
    assert_ptr_equal(catalog_find_event(chip, "stalls.any")->parent, stalls);
    assert_string_equal(cpu_summary_of(chip, "stalls.any"), "event=0xc2,umask=0x2; core any");
    assert_string_equal(cpu_summary_of(chip, "stalls.starts"),
                        "event=0xc2,umask=0x1,edge=0x1,any=0x1; core any");
    assert_string_equal(cpu_summary_of(chip, "EVICT"),
                        "event=0x1e0,umask=0x43,cmask=0xa; core 0x9");
    assert_string_equal(cpu_summary_of(chip, "EVICT.0x02"),
                        "event=0x1e0,umask=0x42,cmask=0xa; core 0x9");
    assert_null(catalog_find_event(chip, "EVICT.own"));
    assert_string_equal(catalog_find_event(chip, "EVICT")->description, "Evicted: # all");
}

static void includes_stay_in_the_tree_and_end(void **state)
{
    sandbox_write("outside/events", "event:0x9 name:OUTSIDE : Not in the tree\n");
    sandbox_write("tree/arm/common/events", "event:0x0 um:one name:FIRST : a\n"
                                            "include:arm/armv8-x\n");
    sandbox_write("tree/arm/common/unit_masks", "name:one type:mandatory default:0x0\n\t0x0 No\n");
    sandbox_write("tree/arm/armv8-x/unit_masks", "include:arm/common\n");
    sandbox_write("tree/arm/armv8-x/events", "include:arm/common\n"
                                             "include:arm/absent\n"
                                             "include:../outside\n"
                                             "event:0x60 um:zero name:SECOND : b\n");
    const struct catalog *chip = CPU_LOAD(state, "tree/arm/armv8-x/events");
    assert_int_equal(chip->event_count, 2);
    assert_string_equal(cpu_summary_of(chip, "FIRST"), "; core any config=0x0");
    assert_string_equal(cpu_summary_of(chip, "SECOND"), "event=0x60; core any config=0x60");
    assert_int_equal(chip->pools[0]->slot_count, 6);
    assert_int_equal(chip->warning_count, 3);
    assert_contains(chip->warnings[0].file, "common/events");
    assert_int_equal(chip->warnings[1].line, 2);
    assert_contains(chip->warnings[1].message, "arm/absent/events");
}

static void bad_lines_are_warnings(void **state)
{
    const struct catalog *chip =
        CPU_LOAD(state, sandbox_write("chip.txt", "A title\n"
                                                  "event:0x1 counters:1 um:zero name:A : \033[2J\n"
                                                  "event:0xZ counters:0 name:B : b\n"
                                                  "event:0x3 counters:0-3 name:C : c\n"
                                                  "event:0x4 colour:red name:D : d\n"
                                                  "wrapped text\n"
                                                  "event:0x5 um:other name:E : e\n"
                                                  "event:0x6 ext:ibs_op name:F : f\n"
                                                  "event:0x7 name:A : again\n"
                                                  "event:0x8 name:CUT"));
    assert_string_equal(
        cpu_warnings(chip),
        "chip.txt:3: B: event '0xZ' is not hex; line skipped\n"
        "chip.txt:4: C: counters must be 'cpuid' or a list of numbers below 64; line skipped\n"
        "chip.txt:5: unknown key 'colour'; line skipped\n"
        "chip.txt:6: 'wrapped' is not KEY:VALUE; line skipped\n"
        "chip.txt:10: the file is cut off in this line; line skipped\n"
        "chip.txt:7: E cannot be counted: its unit mask 'other' is in the file unit_masks, which "
        "is not beside this one\n");
    assert_int_equal(chip->event_count, 4);
    assert_string_equal(catalog_find_event(chip, "A")->description, "?[2J");
    assert_string_equal(cpu_summary_of(chip, "A-2"), "event=0x7; core any");
    assert_string_equal(cpu_summary_of(chip, "E"), "-; core any");
    assert_non_null(catalog_find_event(chip, "F")->unavailable);
}

static void partners_are_joined_or_named(void **state)
{
    const char *masks =
        sandbox_write("a/masks.txt", "name:m type:mandatory default:0x4\n\t0x4 x\n");
    const char *events = sandbox_write("b/list.txt", "event:0x1 um:m name:A : a\nPage 1 of 1\n");
    assert_contains(cpu_error(masks), "need the file events");
    const struct catalog *chip = CPU_LOAD(state, masks, events);
    assert_string_equal(cpu_warnings(chip), "");
    assert_string_equal(cpu_summary_of(chip, "A"), "event=0x1,umask=0x4; core any");
}

static void power8_masks_extend_the_code(void **state)
{
    sandbox_write("ppc64/power8/unit_masks", "name:slow type:mandatory default:0x67\n\t0x67 x\n");
    sandbox_write("ppc64/power8/events",
                  "event:0x200201e6 counters:1 um:slow name:PM_A_GRP2 : a\n");
    const struct found_catalogs *found = CPU_OPEN(state, "ppc64/power8");
    assert_int_equal(found->items[0]->event_count, 0);
    assert_string_equal(attributes_get(&found->items[0]->attributes, "cpuid"),
                        "0x00(4[bcd]|66)[[:xdigit:]]{4}");
    assert_string_equal(cpu_summary_of(cpu_load(found), "PM_A_GRP2"),
                        "event=0x67200201e6; core 0x2 config=0x67200201e6");
}

static void pentium4_numbers_are_not_codes(void **state)
{
    const struct catalog *chip =
        CPU_LOAD(state, sandbox_write("i386/p4/events", "event:0x1d counters:0,4 name:A : a\n"));
    assert_string_equal(cpu_summary_of(chip, "A"), "-; core 0x11");
    assert_non_null(chip->events[0]->unavailable);
}

static const char GROUPS[] = "event:0X001 counters:0 um:zero name:CYCLES : Default\n"
                             "#Group 1 pm_one, The first\n"
                             "event:0X010 counters:0 name:PM_CYC_GRP1 : (Group 1 pm_one) Ticks\n"
                             "event:0X015 counters:5 name:PM_X_GRP1 : (Group 1 pm_one) x\n"
                             "event:0X021 counters:1 name:PM_X_GRP2 : (Group 2 pm_two) x\n"
                             "event:0X022 counters:2 name:PM_X_GRP2 : (Group 2 pm_two) x\n"
                             "event:0X022 counters:2 name:PM_Y_GRP2 : (Group 2 pm_two) y\n";

static void group_lines_become_one_event(void **state)
{
    sandbox_write("power7/event_mappings",
                  "event:0X1 mmcr0:0X0 mmcr1:0X1ef4f202 mmcra:0X0\n"
                  "event:0X0010 mmcr0:0X0 mmcr1:0X1ef4f202 mmcra:0X0\n"
                  "event:0X0015 mmcr0:0X0 mmcr1:0X1ef4f202 mmcra:0X0\n"
                  "event:0X0021 mmcr0:0X0 mmcr1:0XF600600400820000 mmcra:0X0\n");
    const struct catalog *chip = CPU_LOAD(state, sandbox_write("power7/events", GROUPS));
    assert_int_equal(cpu_count(chip, EVENT_COUNT), 2);
    assert_string_equal(cpu_summary_of(chip, "CYCLES"), "-; core 0x1 group=1 config=0x1001e");
    assert_string_equal(cpu_summary_of(chip, "PM_X"), "-; core 0x20 group=1 config=0x600f4; "
                                                      "core 0x2 group=2 config=0x26b82; "
                                                      "core 0x4 group=2");
    assert_string_equal(catalog_find_event(chip, "PM_X")->full_name, "power7/PM_X");
    const struct event *variant = catalog_find_event(chip, "PM_X_GRP1");
    assert_string_equal(cpu_summary(variant), "-; core 0x20 group=1 config=0x600f4");
    assert_true(variant->unlisted);
    assert_string_equal(catalog_find_event(chip, "PM_X_GRP2")->full_name,
                        "power7/pm_two/PM_X_GRP2");

    assert_int_equal(chip->group_count, 2);
    assert_string_equal(chip->groups[0]->description, "The first");
    assert_int_equal(chip->groups[1]->setting.value, 2);
    assert_int_equal(chip->groups[1]->pool->slot_count, 6);
    assert_contains(cpu_warnings(chip), "events:6: PM_X has no code: id 0x22 is not in");
    assert_contains(cpu_warnings(chip), "events:7: PM_Y: group 2 has an event on this counter");
    assert_contains(cpu_warnings(chip), "events:3: group 1 (pm_one) is cut off: it has 2 of 6");
}

static void unknown_groups_get_no_codes(void **state)
{
    const struct catalog *chip = CPU_LOAD(state, sandbox_write("pasted.txt", GROUPS));
    assert_null(attributes_get(&chip->attributes, "cpuid"));
    assert_string_equal(cpu_summary_of(chip, "PM_CYC"), "-; core 0x1 group=1");
    assert_false(catalog_find_event(chip, "PM_CYC")->has_code);
    assert_contains(cpu_warnings(chip), "event_mappings is not beside this file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cpu_test(unit_masks_become_options),    cpu_test(includes_stay_in_the_tree_and_end),
        cpu_test(bad_lines_are_warnings),       cpu_test(partners_are_joined_or_named),
        cpu_test(power8_masks_extend_the_code), cpu_test(group_lines_become_one_event),
        cpu_test(unknown_groups_get_no_codes),  cpu_test(pentium4_numbers_are_not_codes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
