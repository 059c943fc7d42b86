libcountertop_a_SOURCES += \
	catalogs/oprofile/codes.c catalogs/oprofile/codes.h \
	catalogs/oprofile/events.c catalogs/oprofile/events.h \
	catalogs/oprofile/groups.c catalogs/oprofile/groups.h \
	catalogs/oprofile/lines.c catalogs/oprofile/lines.h \
	catalogs/oprofile/masks.c catalogs/oprofile/masks.h \
	catalogs/oprofile/model.c catalogs/oprofile/model.h \
	catalogs/oprofile/oprofile.c catalogs/oprofile/oprofile.h \
	catalogs/oprofile/plain.c catalogs/oprofile/plain.h \
	catalogs/oprofile/power_code.c catalogs/oprofile/power_code.h

test_programs += tests/unit/oprofile_grammar tests/unit/oprofile_upstream tests/cli/cpu_files
