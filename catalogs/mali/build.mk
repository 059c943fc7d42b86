libcountertop_a_SOURCES += catalogs/mali/gator.c catalogs/mali/gator.h
libcountertop_a_SOURCES += catalogs/mali/panfrost.c catalogs/mali/panfrost.h
