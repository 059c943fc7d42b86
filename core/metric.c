#include "core/metric.h"

const struct metric *metric_of(struct event *event)
{
    if (!event->metric) {
        event->metric = arena_new(&event->catalog->arena, 1, sizeof *event->metric);
        verdict_refuse(&event->metric->fault, "metrics cannot be evaluated yet");
    }
    return event->metric;
}
