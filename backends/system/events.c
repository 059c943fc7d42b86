#include "backends/system/events.h"

#include <stdio.h>

static const struct {
    const char *name, *label, *description;
} groups[] = {
    {"cpu", "CPU", "Where the processors' time goes, for each CPU."},
    {"scheduler", "Scheduler", "Task switches, interrupts and the demand for CPUs."},
    {"memory", "Memory", "What main memory and swap hold, and page faults."},
    {"vmstat", "Virtual memory", "Every statistic of the kernel's memory manager."},
    {"pressure", "Pressure", "The share of time in which tasks waited for a resource."},
    {"disk", "Disk", "Traffic of block devices, for each device."},
    {"network", "Network", "Traffic of network interfaces, for each interface."},
    {"frequency", "Frequency", "How fast the processors are clocked."},
    {"temperature", "Temperature", "The machine's thermal sensors."},
    {"energy", "Energy", "Energy meters, shown as power. One may include another."},
    {"self", "countertop", "What countertop itself uses."},
};

static struct group *group_named(struct catalog *catalog, const char *name)
{
    struct group *group = catalog_find_group(catalog, name);
    if (group)
        return group;
    group = catalog_add_group(catalog, name);
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (text_is(groups[i].name, name)) {
            group->label = groups[i].label;
            group->description = groups[i].description;
        }
    }
    return group;
}

struct event *system_event_add(struct catalog *catalog, const char *group_name,
                               const struct system_event *about, const char *file)
{
    struct event *event = catalog_add_event(group_named(catalog, group_name), about->name);
    event->label = about->label;
    event->description = about->description;
    event->kind = about->kind;
    event->unit = about->unit;
    event->default_rank = (uint8_t)about->rank;
    catalog_set(catalog, &event->attributes, "file", file);
    return event;
}

const char *system_event_file(const struct event *event)
{
    return attributes_get(&event->attributes, "file");
}

void system_event_set_number(struct event *event, const char *key, size_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%zu", number);
    catalog_set(event->catalog, &event->attributes, key, text);
}

bool system_event_get_number(const struct event *event, const char *key, size_t *number)
{
    uint64_t wide = 0;
    bool found = attributes_get_u64(&event->attributes, key, &wide);
    *number = (size_t)wide;
    return found;
}
