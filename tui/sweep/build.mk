libcountertop_a_SOURCES += tui/sweep/keys.c tui/sweep/state.h tui/sweep/view.c
test_programs += tests/screen/sweep
