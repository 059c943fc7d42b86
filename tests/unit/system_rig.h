/* Drives the system backend through its interface, as the sampler does. */
#ifndef TESTS_UNIT_SYSTEM_RIG_H
#define TESTS_UNIT_SYSTEM_RIG_H

#include "core/library.h"
#include "tests/support/sandbox.h"

enum { RIG_MOST_ITEMS = 1024 };

struct rig {
    struct machine machine;
    struct library *library;
    struct catalog *catalog;
    struct assignment items[RIG_MOST_ITEMS];
    struct verdict verdicts[RIG_MOST_ITEMS];
    struct batch batch;
    struct counters *counters;
    struct readings readings;
};

/* The test's state is a rig whose sysroot is a fresh sandbox. */
#define rig_test(test) cmocka_unit_test_setup_teardown(test, rig_enter, rig_leave)
int rig_enter(void **state);
int rig_leave(void **state);

/* Probes and loads on first use, so write the files before. */
struct catalog *rig_catalog(struct rig *rig);
struct event *rig_event(struct rig *rig, const char *name);
/* Opens a comma-separated list, or every event for NULL, and reads unless all were refused. */
void rig_open(struct rig *rig, const char *names);
void rig_read(struct rig *rig);
/* Rewrites a file of the sysroot, and reads. */
void rig_step(struct rig *rig, const char *file, const char *text);

const struct reading *rig_reading(const struct rig *rig, uint32_t item, const char *instance);
/* Over the instances that are present, which must all be measured. */
uint64_t rig_sum(const struct rig *rig, uint32_t item);
/* The names of those instances, with a blank between. */
const char *rig_instances(const struct rig *rig, uint32_t item);

#endif
