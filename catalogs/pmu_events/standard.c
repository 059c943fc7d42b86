#include "catalogs/pmu_events/standard.h"

#include <stdlib.h>

#include "catalogs/pmu_events/tree.h"

static void index_objects(struct pmu_standard *standard, const json_t *array)
{
    static const char *const keys[] = {"EventName", "MetricName"};
    for (size_t i = 0; i < json_array_size(array); i++) {
        json_t *object = json_array_get(array, i);
        for (size_t j = 0; j < COUNT_OF(keys); j++) {
            const char *name = json_text(object, keys[j]);
            char *key = name ? pmu_lower_case(text_copy(name)) : NULL;
            if (key)
                json_object_set(standard->by_name, key, object);
            free(key);
        }
    }
}

static void read_all(struct pmu_standard *standard, const struct pmu_entry *wanting)
{
    standard->by_name = memory_check(json_object());
    struct file_names paths = {0};
    if (standard->folder)
        paths = pmu_tree_tables(standard->folder);
    for (size_t i = 0; i < paths.count; i++) {
        struct document document;
        struct json json;
        struct error error = {0};
        if (document_open(&document, paths.items[i], &error) &&
            json_parse(&json, &document, &error)) {
            index_objects(standard, json.root);
            json_close(&json);
        } else {
            pmu_entry_warn(wanting, NULL, "cannot read standard events: %s", error.text);
        }
        document_close(&document);
    }
    file_names_free(&paths);
}

bool pmu_standard_resolve(struct pmu_standard *standard, struct pmu_entry *entry)
{
    const char *name = json_text(entry->object, "ArchStdEvent");
    if (!name)
        return true;
    if (!standard->by_name)
        read_all(standard, entry);
    char *key = pmu_lower_case(text_trim(text_copy(name)));
    entry->standard = json_object_get(standard->by_name, key);
    free(key);
    return entry->standard ||
           pmu_entry_warn(entry, "ArchStdEvent",
                          "%.200s skipped: no file of standard events beside mapfile.csv, such as "
                          "common-and-microarch.json or recommended.json, defines it%s",
                          name,
                          standard->folder ? "" : " (there is no mapfile.csv above this file)");
}

void pmu_standard_free(struct pmu_standard *standard)
{
    json_decref(standard->by_name);
}
