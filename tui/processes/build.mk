libcountertop_a_SOURCES += tui/processes/view.c
