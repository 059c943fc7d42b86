#include "catalogs/oprofile/model.h"

#include <stdlib.h>
#include <string.h>

#include "catalogs/oprofile/power_code.h"

static const struct oprofile_power power_models[] = {
    {"power4", "power4", "POWER4", "003[58]", 8, NULL},
    {"970", "ppc970", "PowerPC 970", "(0039|003c|0045)", 8, NULL},
    {"970MP", "ppc970mp", "PowerPC 970MP", "0044", 8, NULL},
    {"power5", "power5", "POWER5", "003a", 6, NULL},
    {"power5+", "power5p", "POWER5+", "003b", 6, NULL},
    {"power5++", "power5pp", "POWER5++", "003b", 4, NULL},
    {"power6", "power6", "POWER6", "003e", 4, oprofile_power6_code},
    {"power7", "power7", "POWER7", "00(3f|4a)", 6, oprofile_power7_code},
    /* These would otherwise hide perf's tables of the same name. */
    {"power8", "ppc64-power8", "POWER8", "00(4[bcd]|66)", 6, NULL},
    {"power9", "ppc64-power9", "POWER9", "004e", 6, NULL},
    {"power10", "ppc64-power10", "POWER10", "008[02]", 6, NULL},
    {"architected_events_v1", "ppc64-architected_events_v1", "POWER in compatibility mode", "00ff",
     6, NULL},
};

static const struct oprofile_power *find_power(const char *folder)
{
    for (size_t i = 0; folder && i < COUNT_OF(power_models); i++) {
        if (text_compare_folded(power_models[i].folder, folder) == 0)
            return &power_models[i];
    }
    return NULL;
}

/* perf's name for the architecture; NULL if the folder is none of OProfile's. */
static const char *find_arch(const char *arch_folder, const char *cpu_folder)
{
    static const struct {
        const char *folder, *arch;
    } arches[] = {{"i386", "x86"},  {"x86-64", "x86"},  {"ppc64", "powerpc"}, {"ppc", "powerpc"},
                  {"arm", "arm"},   {"s390", "s390"},   {"mips", "mips"},     {"alpha", "alpha"},
                  {"ia64", "ia64"}, {"avr32", "avr32"}, {"tile", "tile"}};
    if (text_starts_with(cpu_folder, "armv8"))
        return "arm64";
    for (size_t i = 0; i < COUNT_OF(arches); i++) {
        if (text_is(arches[i].folder, arch_folder))
            return arches[i].arch;
    }
    return find_power(cpu_folder) ? "powerpc" : NULL;
}

const struct oprofile_power *oprofile_model_power(const struct catalog *catalog)
{
    return find_power(attributes_get(&catalog->attributes, "model"));
}

void oprofile_model_set(struct catalog *catalog, const char *arch, const char *folder)
{
    catalog_set(catalog, &catalog->attributes, "arch", arch);
    catalog_set(catalog, &catalog->attributes, "model", folder);
    const struct oprofile_power *power = find_power(folder);
    catalog->title = power ? power->title : catalog_text(catalog, folder);
    if (power)
        catalog_set(catalog, &catalog->attributes, "cpuid",
                    catalog_format(catalog, "0x%s[[:xdigit:]]{4}", power->versions));
}

/* Cuts the last name off a path. */
static char *take_last_name(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash)
        return path + strlen(path);
    *slash = '\0';
    return slash + 1;
}

struct catalog *oprofile_model_catalog(const char *path)
{
    char *real = realpath(path, NULL);
    real = real ? real : text_format("/%s", path);
    char *file = take_last_name(real);
    const char *cpu_folder = take_last_name(real);
    const char *arch_folder = take_last_name(real);
    bool owns_folder = text_is(file, "events");
    const char *arch = owns_folder ? find_arch(arch_folder, cpu_folder) : NULL;
    const struct oprofile_power *power = arch ? find_power(cpu_folder) : NULL;

    char *name = power         ? text_copy(power->name)
                 : arch        ? text_format("%s-%s", arch_folder, cpu_folder)
                 : owns_folder ? text_copy(cpu_folder)
                               : text_copy(strsep(&file, "."));
    struct catalog *catalog = catalog_new(name);
    catalog->backend_name = "perf";
    if (arch)
        oprofile_model_set(catalog, arch, cpu_folder);
    free(name);
    free(real);
    return catalog;
}

void oprofile_model_infer(struct catalog *catalog, const struct oprofile_events *events)
{
    if (attributes_get(&catalog->attributes, "arch") || !events->count)
        return;
    /* "#PPC64 POWER6 events", "#  IBM POWER8 Events" */
    char *heading = text_copy(events->heading);
    const struct oprofile_power *power = NULL;
    for (char *rest = heading; *rest && !power;)
        power = find_power(oprofile_next_word(&rest));
    free(heading);

    bool is_power =
        events->grouped || text_starts_with(events->items[events->count - 1].name, "PM_");
    if (is_power && power)
        oprofile_model_set(catalog, "powerpc", power->folder);
    else if (is_power || events->asks_cpuid)
        catalog_set(catalog, &catalog->attributes, "arch", is_power ? "powerpc" : "x86");
}

unsigned oprofile_model_slots(const struct catalog *catalog, const struct oprofile_events *events)
{
    enum { ARMV8_COUNTERS = 6 };
    const struct oprofile_power *power = oprofile_model_power(catalog);
    unsigned known = power ? power->slot_count : 0;
    if (text_is(attributes_get(&catalog->attributes, "arch"), "arm64"))
        known = ARMV8_COUNTERS;
    if (events->asks_cpuid)
        return 0;
    return known > events->slots_named ? known : events->slots_named;
}
