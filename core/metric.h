/* A metric's formula, tied to the events that it is worked out from. */
#ifndef CORE_METRIC_H
#define CORE_METRIC_H

#include "core/backend.h"

struct metric {
    struct verdict fault;  /* why it can never have a value, if refused */
    struct event **events; /* all that it needs counted, through other metrics too */
    size_t event_count;
};

/* Compiled when first asked for. */
const struct metric *metric_of(struct event *event) NEVER_NULL;

#endif
