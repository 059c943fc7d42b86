/* Mesa's descriptions of Mali hardware counters: src/panfrost/perf/G52.xml and its like. */
#include "catalogs/mali/panfrost.h"

#include "catalogs/mali/element.h"
#include "catalogs/mali/product.h"
#include "catalogs/mali/xml_file.h"

/* A block starts with a header, and has 64 words or, on the latest GPUs, 128. */
enum { FIRST_OFFSET = 4, LAST_OFFSET = 127 };

static bool recognises(const struct document *document)
{
    /* Mesa's files for Intel GPUs have the same root, with other children. */
    return mali_file_has_tag(document, 0, "metrics") && mali_file_has_tag(document, 1, "category");
}

static void read_event(struct group *group, struct element element)
{
    struct catalog *catalog = group->catalog;
    const char *counter = element_text(element, "counter");
    if (!counter) {
        element_reject(element, "counter", "a name");
        return;
    }
    struct event *event = catalog_add_event(group, counter);
    event->unavailable = group->unavailable;
    element_describe_event(element, event);
    catalog_set(catalog, &event->attributes, "counter", counter);
    if (!group->unavailable)
        catalog_set(catalog, &event->attributes, "block",
                    attributes_get(&group->attributes, "block"));

    uint64_t offset;
    if (!xml_u64(element.node, "offset", &offset) || offset < FIRST_OFFSET ||
        offset > LAST_OFFSET) {
        event->unavailable = element_reject(element, "offset", "a number from 4 to 127");
        return;
    }
    event->has_code = true;
    event->code = offset;
    catalog_set(catalog, &event->attributes, "offset",
                catalog_format(catalog, "%u", (unsigned)offset));
}

static void read_category(struct element category, size_t position)
{
    const char *name = element_text_or(category, "name", "unnamed");
    struct group *group = catalog_add_group(category.catalog, name);
    /* Mesa goes by position alone, which misreads a file that has had a category taken out. */
    const char *block = mali_block_named(name) ? mali_block_named(name) : mali_block_at(position);
    if (block)
        catalog_set(category.catalog, &group->attributes, "block", block);
    else
        group->unavailable = element_reject(category, "name", "one of the GPU's four blocks");
    for (const xmlNode *node = xml_first(category.node, "event");
         node && !category.catalog->overflowed; node = xml_next(node, "event"))
        read_event(group, element_at(category, node));
}

static void read_metrics(struct element metrics)
{
    const char *id = element_text(metrics, "id");
    if (id)
        mali_set_product(metrics.catalog, id);
    else
        element_reject(metrics, "id", "a GPU");
    size_t position = 0;
    for (const xmlNode *node = xml_first(metrics.node, "category"); node;
         node = xml_next(node, "category"))
        read_category(element_at(metrics, node), position++);
}

static bool read_file(const struct document *document, struct found_catalogs *found,
                      struct error *error)
{
    struct xml xml;
    if (!xml_parse(&xml, document, error))
        return false;
    const xmlNode *root = xml_first(xml.top, NULL);
    struct catalog *catalog = mali_file_add_catalog(found, document->path, NULL);
    read_metrics((struct element){catalog, document->path, root});
    if (xml_next(root, NULL))
        catalog_warn(catalog, document->path, xml_line(xml_next(root, NULL)),
                     "what follows </metrics> is left out; a file describes one GPU");
    xml_free(&xml);
    return mali_file_within_limit(catalog, document->path, error);
}

static bool read_files(const struct document *documents, size_t count, struct found_catalogs *found,
                       struct error *error)
{
    bool good = true;
    for (size_t i = 0; i < count && good; i++)
        good = read_file(&documents[i], found, error);
    return good;
}

const struct format panfrost_format = {
    .name = "Mesa panfrost counters", .recognises = recognises, .read = read_files};
