libcountertop_a_SOURCES += catalogs/document.h catalogs/format.h catalogs/reader.c catalogs/reader.h
