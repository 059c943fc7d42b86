/* Prometheus wants base units, and wants them in the name. */
#ifndef CLI_SERVE_BASE_UNITS_H
#define CLI_SERVE_BASE_UNITS_H

#include <stdbool.h>

struct base_unit {
    const char *name; /* "bytes"; NULL if there is none for the unit */
    bool per_second;
    double factor; /* to the base unit */
};

/* For a unit as catalogs write it: "MiB", "ns", "B/s", "%". */
struct base_unit base_units_find(const char *unit);

#endif
