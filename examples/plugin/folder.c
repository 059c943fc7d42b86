/* A complete plugin. It watches the folder that countertop is started in. */
#include <countertop-plugin.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Each backend gives these two structs its own members. */
struct driver {
    struct device device;
};

struct counters {
    const struct batch *batch;
    int inotify;
    struct reading *readings; /* one for each item of the batch */
};

static void add_count(struct group *group, const char *name, uint32_t mask, const char *description)
{
    struct event *event = catalog_add_event(group, name);
    event->kind = EVENT_COUNT;
    event->description = description;
    event->has_code = true;
    event->code = mask;
}

/* Runs when the catalog is first wanted, so that it does not slow every start. */
static bool load(struct catalog *catalog, struct error *error)
{
    (void)error;
    struct group *files = catalog_add_group(catalog, "files");
    add_count(files, "created", IN_CREATE, "Files and folders made in this folder.");
    add_count(files, "deleted", IN_DELETE, "Files and folders removed from this folder.");

    struct event *size = catalog_add_event(catalog_add_group(catalog, "space"), "available");
    size->kind = EVENT_LEVEL;
    size->unit = "B";
    size->description = "Room left on this folder's file system.";
    return true;
}

static struct driver *probe(const struct machine *machine, struct library *library)
{
    (void)machine;
    struct catalog *catalog = catalog_new("folder");
    catalog->title = "The current folder";
    catalog->backend_name = "folder";
    catalog->load = load;
    library_add(library, catalog);
    return memory_new(1, sizeof(struct driver));
}

static void release(struct driver *driver)
{
    free(driver);
}

/* NULL would say that the hardware is absent: the events could be picked but not counted. */
static const struct device *bind(struct driver *driver, struct catalog *catalog)
{
    (void)catalog;
    return &driver->device;
}

static struct counters *open_counters(const struct driver *driver, const struct batch *batch,
                                      struct verdict *verdicts)
{
    (void)driver;
    int inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    bool watching = inotify >= 0 && inotify_add_watch(inotify, ".", IN_CREATE | IN_DELETE) >= 0;
    for (size_t i = 0; i < batch->count; i++) {
        /* inotify does not say which process or CPU did it. */
        verdicts[i].system_wide = batch->scope.kind != SCOPE_SYSTEM || batch->scope.some_cpus;
        if (!watching)
            verdict_refuse(&verdicts[i], "cannot watch this folder: %s", strerror(errno));
    }
    if (!watching) {
        if (inotify >= 0)
            close(inotify);
        return NULL;
    }
    struct counters *counters = memory_new(1, sizeof *counters);
    *counters = (struct counters){batch, inotify, memory_new(batch->count, sizeof(struct reading))};
    return counters;
}

static void count_notice(struct counters *counters, uint32_t mask)
{
    for (size_t i = 0; i < counters->batch->count; i++) {
        const struct event *event = counters->batch->items[i].event;
        if (event->kind != EVENT_COUNT)
            continue;
        /* Say that notices were lost, rather than give a number that is too low. */
        if (mask & IN_Q_OVERFLOW)
            counters->readings[i].state = READING_INCOMPLETE;
        else if (mask & event->code)
            counters->readings[i].value++;
    }
}

static void read_space(struct reading *reading)
{
    struct statvfs space;
    if (statvfs(".", &space) == 0)
        reading->value = (uint64_t)space.f_bavail * space.f_frsize;
    else
        reading->state = READING_FAILED;
}

/* Gives running totals. countertop makes the differences and the rates. */
static void read_counters(struct counters *counters, struct readings *readings)
{
    for (uint32_t i = 0; i < counters->batch->count; i++) {
        counters->readings[i].item = i;
        counters->readings[i].state = READING_MEASURED;
        if (counters->batch->items[i].event->kind == EVENT_LEVEL)
            read_space(&counters->readings[i]);
    }
    char buffer[4096];
    for (ssize_t size; (size = read(counters->inotify, buffer, sizeof buffer)) > 0;) {
        struct inotify_event notice;
        for (size_t at = 0; at < (size_t)size; at += sizeof notice + notice.len) {
            memcpy(&notice, buffer + at, sizeof notice);
            count_notice(counters, notice.mask);
        }
    }
    readings->items = counters->readings;
    readings->count = counters->batch->count;
    /* Asks to be read between samples too, before the kernel's queue fills. */
    readings->poll_fd = counters->inotify;
}

static void close_counters(struct counters *counters)
{
    close(counters->inotify);
    free(counters->readings);
    free(counters);
}

static const struct backend folder_backend = {
    .name = "folder",
    .probe = probe,
    .release = release,
    .bind = bind,
    .open = open_counters,
    .read = read_counters,
    .close = close_counters,
};

COUNTERTOP_PLUGIN(folder_backend);
