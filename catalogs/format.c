#include "catalogs/format.h"

#include <stdlib.h>

void found_catalogs_add(struct found_catalogs *found, struct catalog *catalog)
{
    found->items = memory_reserve(found->items, &found->capacity, found->count + 1, sizeof catalog);
    found->items[found->count++] = catalog;
}

void found_catalogs_free(struct found_catalogs *found)
{
    for (size_t i = 0; i < found->count; i++)
        catalog_free(found->items[i]);
    free(found->items);
    *found = (struct found_catalogs){0};
}
