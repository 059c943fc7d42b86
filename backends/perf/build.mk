libcountertop_a_SOURCES += \
	backends/perf/access.c backends/perf/access.h \
	backends/perf/constants.c backends/perf/constants.h \
	backends/perf/cores.c backends/perf/cores.h \
	backends/perf/counters.c backends/perf/counters.h \
	backends/perf/doctor.c backends/perf/doctor.h \
	backends/perf/doctor_processor.c backends/perf/doctor_processor.h \
	backends/perf/formats.c backends/perf/formats.h \
	backends/perf/generic.c backends/perf/generic.h \
	backends/perf/generic_metrics.c backends/perf/generic_metrics.h \
	backends/perf/kinds.c backends/perf/kinds.h \
	backends/perf/leaders.c backends/perf/leaders.h \
	backends/perf/libpfm.c backends/perf/libpfm.h \
	backends/perf/models.c backends/perf/models.h \
	backends/perf/perf.c backends/perf/perf.h \
	backends/perf/placing.c backends/perf/placing.h \
	backends/perf/pmu.c backends/perf/pmu.h \
	backends/perf/pools.c backends/perf/pools.h \
	backends/perf/power_rules.c backends/perf/power_rules.h \
	backends/perf/precedence.c backends/perf/precedence.h \
	backends/perf/processor.c backends/perf/processor.h \
	backends/perf/refusal.c backends/perf/refusal.h \
	backends/perf/request.c backends/perf/request.h \
	backends/perf/rules.c backends/perf/rules.h \
	backends/perf/site.c backends/perf/site.h \
	backends/perf/spelling.c backends/perf/spelling.h \
	backends/perf/sysfs_events.c backends/perf/sysfs_events.h \
	backends/perf/tasks.c backends/perf/tasks.h \
	backends/perf/topology.c backends/perf/topology.h \
	backends/perf/tracepoints.c backends/perf/tracepoints.h \
	backends/perf/trial.c backends/perf/trial.h \
	backends/perf/vendor.c backends/perf/vendor.h \
	backends/perf/vendor_events.c backends/perf/vendor_events.h \
	backends/perf/vendor_terms.c backends/perf/vendor_terms.h \
	backends/perf/driver.h

test_aids += tests/workloads/known
tests_workloads_known_LDADD =

libsupport_a_SOURCES += tests/unit/perf_rig.c tests/unit/perf_rig.h
test_programs += tests/unit/perf_catalogs tests/unit/perf_counting tests/unit/perf_model
test_programs += tests/unit/perf_metrics tests/unit/perf_processor tests/unit/perf_rules
tests_unit_perf_model_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=syscall,--wrap=ioctl,--wrap=read,--wrap=close
test_programs += tests/cli/perf_encodings tests/cli/perf_stat
