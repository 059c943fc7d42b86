libcountertop_a_SOURCES += backends/table.c backends/table.h
