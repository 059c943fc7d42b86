libcountertop_a_SOURCES += catalogs/adreno/adreno.c catalogs/adreno/adreno.h
