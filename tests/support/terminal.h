/* The real program on a pseudo-terminal, with libvterm to say what is on the screen. */
#ifndef TESTS_SUPPORT_TERMINAL_H
#define TESTS_SUPPORT_TERMINAL_H

#include <sys/types.h>
#include <termios.h>
#include <vterm.h>

#include "tests/support/sandbox.h"

/* As xterm sends them in application mode. */
#define KEYS_UP "\033OA"
#define KEYS_DOWN "\033OB"
#define KEYS_RIGHT "\033OC"
#define KEYS_LEFT "\033OD"
#define KEYS_HOME "\033OH"
#define KEYS_END "\033OF"
#define KEYS_ENTER "\r"
#define KEYS_ESCAPE "\033"

struct test_terminal {
    int fd;      /* the master side, or -1 once it is closed */
    int line_fd; /* the program's side, kept to see its modes */
    pid_t pid;
    bool ended;
    int status; /* 128 + N after signal N */
    struct termios first_modes;
    VTerm *vterm;
    VTermScreen *screen;
    bool on_alternate_screen, cursor_visible, reports_mouse;
    size_t bytes; /* that the program has written */
};

/* A test that uses a terminal, which is closed afterwards however the test ends. */
#define terminal_test(test) cmocka_unit_test_setup_teardown(test, sandbox_enter, term_tear_down)
int term_tear_down(void **state);

/* The words may start with NAME=VALUE settings. TERM is xterm-256color and the locale UTF-8 unless
 * they say otherwise. Any terminal that was started before is closed. */
#define TERM_START(columns, rows, ...)                                                             \
    term_start(columns, rows, (const char *const[]){__VA_ARGS__, NULL})
#define TERM_COUNTERTOP(...) TERM_START(80, 24, testing_built("countertop"), __VA_ARGS__)
struct test_terminal *term_start(int columns, int rows, const char *const *words);

void term_type(struct test_terminal *term, const char *keys);
/* Waits until the program has read all that was typed. */
void term_await_reading(struct test_terminal *term);
/* Escape alone, with the pause that tells it from the start of a sequence. */
void term_escape(struct test_terminal *term);
/* Clicks the first place that shows a text, once it is there. */
void term_click_on(struct test_terminal *term, const char *text);
/* Button 1 is the left one, and 4 and 5 turn the wheel. Places count from 0. */
void term_press(struct test_terminal *term, int button, int column, int row);
void term_resize(struct test_terminal *term, int columns, int rows);
void term_hang_up(struct test_terminal *term);
/* Takes in output for a while. */
void term_pump(struct test_terminal *term, int milliseconds);

/* The screen as lines of text, good until the next call. */
const char *term_text(struct test_terminal *term);
/* The first line that has a text, or "". It lasts until the test program ends. */
const char *term_line(struct test_terminal *term, const char *text);

/* These wait a long while, then fail and show the screen. */
#define term_expect(term, text) term_await(term, text, NULL, true, __FILE__, __LINE__)
#define term_expect_no(term, text) term_await(term, text, NULL, false, __FILE__, __LINE__)
/* For a line that matches an extended regular expression. */
#define term_expect_line(term, pattern) term_await(term, NULL, pattern, true, __FILE__, __LINE__)
void term_await(struct test_terminal *term, const char *text, const char *pattern, bool wanted,
                const char *file, int line);
/* Waits for the program to end, and returns its status. */
int term_finish(struct test_terminal *term);
/* Whether the modes, the screen, the cursor and the mouse are as they were at the start. */
bool term_is_restored(struct test_terminal *term);

#endif
