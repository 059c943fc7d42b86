/* Counts a Mali's hardware counters through the panfrost driver. */
#ifndef BACKENDS_MALI_PANFROST_H
#define BACKENDS_MALI_PANFROST_H

#include "backends/mali/node.h"

struct mali_panfrost;

/* False and a refusal if the event could not be counted even with the counters in hand.
 * `devfreq` is the folder of the GPU's clock, or NULL. */
bool mali_panfrost_check(const struct event *event, const char *devfreq, struct verdict *verdict);
void mali_panfrost_diagnose(const struct mali_node *node, const char *devfreq,
                            struct report *report);

/* As in struct backend. The node and the folder's name must outlive the result. */
struct mali_panfrost *mali_panfrost_open(const struct mali_node *node, const char *devfreq,
                                         const struct batch *batch, struct verdict *verdicts);
void mali_panfrost_read(struct mali_panfrost *panfrost, struct readings *readings);
void mali_panfrost_close(struct mali_panfrost *panfrost);

#endif
