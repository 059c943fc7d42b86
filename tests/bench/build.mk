EXTRA_PROGRAMS += tests/bench/floor tests/bench/million
tests_bench_floor_LDADD =
tests_bench_million_LDADD = libcountertop.a $(PRODUCT_LIBS)
EXTRA_DIST += tests/bench/run

# BENCH names the measures to take; all by default.
bench: all tests/bench/floor tests/bench/million
	$(top_srcdir)/scripts/packages python3 htop btop time
	$(top_srcdir)/tests/bench/run $(BENCH)
.PHONY: bench
