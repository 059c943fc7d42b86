libcountertop_a_SOURCES += \
	catalogs/document.c catalogs/document.h \
	catalogs/format.c catalogs/format.h catalogs/formats.c \
	catalogs/imports.c catalogs/imports.h \
	catalogs/json.c catalogs/json.h \
	catalogs/reader.c catalogs/reader.h \
	catalogs/xml.c catalogs/xml.h

test_programs += tests/unit/document
