libcountertop_a_SOURCES += tui/sweep/view.c
