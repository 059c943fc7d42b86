libcountertop_a_SOURCES += catalogs/pmu_events/pmu_events.c catalogs/pmu_events/pmu_events.h
