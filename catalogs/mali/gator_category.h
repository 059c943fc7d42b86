/* One category of a gator file: a group, its events and their options. */
#ifndef CATALOGS_MALI_GATOR_CATEGORY_H
#define CATALOGS_MALI_GATOR_CATEGORY_H

#include "catalogs/mali/gator_source.h"

/* The pool of a `counter_set` element, in the element's catalog. */
struct pool *gator_read_counter_set(struct element set);

/* Adds a group to the element's catalog. `pool` is that of its `counter_set`, or NULL. */
void gator_read_category(struct element element, const struct gator_source *source,
                         const struct pool *pool);

#endif
