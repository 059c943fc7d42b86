/* The Live view on the panfrost model. */
#include <stdlib.h>
#include <string.h>

#include "tests/devices/support/device.h"
#include "tests/support/terminal.h"

static const struct {
    const char *label;
    uint32_t colour;
} SLOTS[] = {
    {"Fragment busy", 0x006fcc}, {"Vertex and tiler", 0xeda000}, {"Compute busy", 0xef022f}};

static int bar_length(struct test_terminal *term, const char *label)
{
    int cells = 0;
    for (const char *at = term_line(term, label); (at = strstr(at, "■")); at++)
        cells++;
    return cells;
}

static bool shows_colour(struct test_terminal *term, uint32_t wanted)
{
    int rows, columns;
    vterm_get_size(term->vterm, &rows, &columns);
    for (int i = 0; i < rows * columns; i++) {
        VTermScreenCell cell;
        vterm_screen_get_cell(term->screen, (VTermPos){i / columns, i % columns}, &cell);
        vterm_screen_convert_color_to_rgb(term->screen, &cell.fg);
        const int channels[] = {cell.fg.rgb.blue, cell.fg.rgb.green, cell.fg.rgb.red};
        bool is_near = cell.chars[0] == 0x25a0;
        /* The terminal has six levels to a channel. */
        for (int j = 0; j < 3; j++)
            is_near &= abs(channels[j] - (int)(wanted >> 8 * j & 0xff)) < 64;
        if (is_near)
            return true;
    }
    return false;
}

static void the_three_activity_bars_move(void **state)
{
    (void)state;
    device_fault("t860", "varying", "");
    struct test_terminal *term = TERM_START(120, 24, device_runner("t860"), "t860", "countertop",
                                            "-I", "50", "-P", "mali-job-slots");
    term_expect(term, "Mali T860");
    for (size_t i = 0; i < COUNT_OF(SLOTS); i++) {
        term_expect_line(term, testing_format("%s.*■.*[0-9] %%", SLOTS[i].label));
        assert_true(shows_colour(term, SLOTS[i].colour));
        int first = bar_length(term, SLOTS[i].label);
        for (int tries = 0; tries < 400 && bar_length(term, SLOTS[i].label) == first; tries++)
            term_pump(term, 50);
        assert_int_not_equal(bar_length(term, SLOTS[i].label), first);
    }
    assert_string_equal(sandbox_read("t860/counters"), "held");
    /* With nothing of the GPU's selected, other profilers can have its counters. */
    term_type(term, "xxx");
    for (int tries = 0; tries < 400 && !text_is(sandbox_read("t860/counters"), "free"); tries++)
        term_pump(term, 50);
    assert_string_equal(sandbox_read("t860/counters"), "free");
    term_type(term, "q");
    assert_int_equal(term_finish(term), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {terminal_test(the_three_activity_bars_move)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
