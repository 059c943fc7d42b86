libcountertop_a_SOURCES += backends/adreno/adreno.c backends/adreno/adreno.h
