libcountertop_a_SOURCES += tui/processes/view.c
test_programs += tests/screen/processes
