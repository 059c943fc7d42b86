fuzz_sources = tests/fuzz/catalog.c tests/fuzz/saved.c tests/fuzz/stream.c tests/fuzz/typed.c \
	tests/fuzz/scratch.c tests/fuzz/scratch.h tests/fuzz/targets.c tests/fuzz/targets.h
EXTRA_DIST += tests/fuzz/seeds tests/fuzz/findings

# Beside the unit tests, where it finds the built-in catalogs.
if WITH_TUI
test_programs += tests/unit/fuzz_replay
endif
tests_unit_fuzz_replay_SOURCES = tests/fuzz/replay.c $(fuzz_sources)

# Only scripts/fuzz builds this, with clang.
fuzz_programs = tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/fuzzer.c $(fuzz_sources)
tests_fuzz_fuzzer_LDADD = libcountertop.a $(PRODUCT_LIBS) $(XML_LIBS)
tests_fuzz_fuzzer_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer \
	-Wl,--wrap=open,--wrap=scandir,--wrap=drmGetDevices2
