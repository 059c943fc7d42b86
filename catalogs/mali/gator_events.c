#include "catalogs/mali/gator_events.h"

#include <stdlib.h>

#include "catalogs/mali/gator_category.h"
#include "catalogs/mali/xml_file.h"

/* All of gator 9.7.2 together describes about 200. */
enum { MOST_DEVICES = 1024 };

struct device_part {
    struct gator_source source;
    struct catalog *catalog;
};

struct events_file {
    struct element top; /* its catalog only holds the sources' texts */
    const struct gator_pmus *pmus;
    struct device_part parts[MOST_DEVICES];
    size_t part_count;
    struct map set_elements; /* by name */
    struct map pools;        /* by name and catalog */
};

/* Steps through the top-level elements, and through those of an `events` root as if they were. */
static const xmlNode *next_entry(const xmlNode *top, const xmlNode *entry)
{
    const xmlNode *next = entry ? xml_next(entry, NULL) : xml_first(top, NULL);
    if (!next && entry && entry->parent != top)
        next = xml_next(entry->parent, NULL);
    while (next && xml_is(next, "events") && next->parent == top) {
        if (xml_first(next, NULL))
            return xml_first(next, NULL);
        next = xml_next(next, NULL);
    }
    return next;
}

/* What nobody counts needs no catalog of its own, and goes in the first. */
static struct device_part *find_part(struct events_file *file, const struct gator_source *source)
{
    for (size_t i = 0; i < file->part_count; i++) {
        if (source->kind == GATOR_UNCOUNTED ||
            gator_sources_go_together(&file->parts[i].source, source))
            return &file->parts[i];
    }
    return NULL;
}

static bool find_devices(struct events_file *file, bool *pmus_used, struct error *error)
{
    const xmlNode *top = file->top.node;
    for (const xmlNode *node = NULL; (node = next_entry(top, node));) {
        if (!xml_is(node, "category"))
            continue;
        struct gator_source source = gator_source_of(element_at(file->top, node), file->pmus);
        *pmus_used = *pmus_used || source.pmus;
        if (source.kind == GATOR_UNCOUNTED || find_part(file, &source))
            continue;
        if (file->part_count == MOST_DEVICES)
            return error_set(error, ERROR_FAILED,
                             "%s:%u: more than %d devices in one file, which is the limit",
                             file->top.path, xml_line(node), MOST_DEVICES);
        file->parts[file->part_count++].source = source;
    }
    return true;
}

static void add_catalogs(struct events_file *file, struct found_catalogs *found)
{
    if (!file->part_count)
        file->parts[file->part_count++].source.kind = GATOR_UNCOUNTED;
    for (size_t i = 0; i < file->part_count; i++) {
        struct device_part *part = &file->parts[i];
        const char *name = part->source.kind == GATOR_UNCORE ? "uncore" : part->source.id;
        part->catalog =
            mali_file_add_catalog(found, file->top.path, file->part_count > 1 ? name : NULL);
        gator_source_mark_catalog(&part->source, part->catalog);
    }
}

static void index_counter_set(struct events_file *file, struct element set)
{
    const char *name = element_text(set, "name");
    if (!name || !map_add(&file->set_elements, name, (void *)set.node))
        element_reject(set, "name", "unique in the file, so this counter set is left out");
}

static bool takes_slots(struct element category)
{
    for (const xmlNode *node = xml_first(category.node, "event"); node;
         node = xml_next(node, "event")) {
        if (!xml_attribute(node, "counter"))
            return true;
    }
    return false;
}

static const struct pool *pool_of(struct events_file *file, struct element category,
                                  const struct gator_source *source)
{
    struct catalog *catalog = category.catalog;
    const char *name = element_text(category, "counter_set");
    if (!name)
        return NULL;
    const char *key = catalog_format(catalog, "%s/%s", catalog->name, name);
    struct pool *pool = map_find(&file->pools, key);
    if (pool)
        return pool;
    const xmlNode *set = map_find(&file->set_elements, name);
    /* Categories of fixed counters name sets that gator never declares. */
    if (!set && !takes_slots(category))
        return NULL;
    pool = set ? gator_read_counter_set(element_at(category, set))
               : catalog_add_pool(catalog, name, 0);
    gator_source_mark_pool(source, pool);
    if (!set && !pool->slot_count)
        element_reject(category, "counter_set", "declared in this file, so its slots are unknown");
    map_add(&file->pools, key, pool);
    return pool;
}

static bool read_entries(struct events_file *file, struct error *error)
{
    const char *path = file->top.path;
    const xmlNode *top = file->top.node;
    struct catalog *first = file->parts[0].catalog;
    for (const xmlNode *node = NULL; (node = next_entry(top, node));) {
        if (xml_is(node, "counter_set"))
            index_counter_set(file, (struct element){first, path, node});
    }
    for (const xmlNode *node = NULL; (node = next_entry(top, node));) {
        if (xml_is(node, "event") || xml_is(node, "option_set"))
            catalog_warn(first, path, xml_line(node), "<%s> is outside any category and left out",
                         (const char *)node->name);
        if (!xml_is(node, "category"))
            continue;
        struct gator_source source = gator_source_of(element_at(file->top, node), file->pmus);
        struct element category = {find_part(file, &source)->catalog, path, node};
        gator_read_category(category, &source, pool_of(file, category, &source));
        if (!mali_file_within_limit(category.catalog, path, error))
            return false;
    }
    return true;
}

bool gator_events_read(const struct document *document, const struct gator_pmus *pmus,
                       bool *pmus_used, struct found_catalogs *found, struct error *error)
{
    struct xml xml;
    if (!xml_parse(&xml, document, error))
        return false;
    struct events_file *file = memory_new(1, sizeof *file);
    file->top = (struct element){catalog_new("sources"), document->path, xml.top};
    file->pmus = pmus;
    bool good = find_devices(file, pmus_used, error);
    if (good) {
        add_catalogs(file, found);
        good = read_entries(file, error);
    }
    map_free(&file->pools);
    map_free(&file->set_elements);
    catalog_free(file->top.catalog);
    free(file);
    xml_free(&xml);
    return good;
}
