libcountertop_a_SOURCES += catalogs/oprofile/oprofile.c catalogs/oprofile/oprofile.h
