libcountertop_a_SOURCES += backends/system/system.c backends/system/system.h
