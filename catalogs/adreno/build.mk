libcountertop_a_SOURCES += \
	catalogs/adreno/adreno.c catalogs/adreno/adreno.h \
	catalogs/adreno/chip.c catalogs/adreno/chip.h \
	catalogs/adreno/generation.c catalogs/adreno/generation.h \
	catalogs/adreno/layout.c catalogs/adreno/layout.h \
	catalogs/adreno/registers.c catalogs/adreno/registers.h \
	catalogs/adreno/rnndb.c catalogs/adreno/rnndb.h

test_programs += tests/unit/adreno_reader tests/unit/adreno_upstream tests/cli/adreno_plan
