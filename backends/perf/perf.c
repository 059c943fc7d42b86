/* Counts with perf_event_open. */
#include "backends/perf/perf.h"

#include <stdlib.h>

#include "backends/perf/counters.h"
#include "backends/perf/doctor.h"
#include "backends/perf/generic.h"
#include "backends/perf/spelling.h"
#include "backends/perf/sysfs_events.h"
#include "backends/perf/tracepoints.h"
#include "backends/perf/trial.h"
#include "core/library.h"

static struct catalog *add(struct library *library, struct catalog *catalog)
{
    catalog->backend_name = perf_backend.name;
    library_add(library, catalog);
    return catalog;
}

static struct driver *probe(const struct machine *machine, struct library *library)
{
    struct driver *driver = memory_new(1, sizeof *driver);
    driver->sysroot = machine->sysroot;
    driver->generic = add(library, perf_generic_new());
    driver->sysfs = add(library, perf_sysfs_new());
    driver->tracepoints = add(library, perf_tracepoints_new());
    perf_pmus_scan(&driver->pmus, machine->sysroot, driver->generic);
    return driver;
}

static void release(struct driver *driver)
{
    free(driver);
}

static const struct device *bind(struct driver *driver, struct catalog *catalog)
{
    bool is_own =
        catalog == driver->generic || catalog == driver->sysfs || catalog == driver->tracepoints;
    return is_own ? &driver->device : NULL;
}

static void place(struct driver *driver, struct event *event)
{
    if (event->catalog == driver->generic)
        perf_generic_place(driver, event);
    else if (event->catalog == driver->sysfs)
        perf_sysfs_place(driver, event);
    else if (event->catalog == driver->tracepoints)
        perf_tracepoints_place(driver, event);
}

static void check(struct driver *driver, const struct event *event, const struct scope *scope,
                  struct verdict *verdict)
{
    perf_trial_check(driver->sysroot, event, scope, verdict);
}

const struct backend perf_backend = {
    .name = "perf",
    .probe = probe,
    .release = release,
    .bind = bind,
    .place = place,
    .parse = perf_spelling_parse,
    .spell_for_perf = perf_spelling_write,
    .check = check,
    .diagnose = perf_doctor_diagnose,
    .open = perf_counters_open,
    .read = perf_counters_read,
    .close = perf_counters_close,
};
