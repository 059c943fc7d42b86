libcountertop_a_SOURCES += backends/perf/perf.c backends/perf/perf.h
