libcountertop_a_SOURCES += backends/mali/mali.c backends/mali/mali.h
