#include "backends/mali/gauge.h"

enum { JOB_START = 1, JOBS_PER_SLOT = 2 };

static const struct {
    const char *name;
    enum mali_tracepoint tracepoint;
    unsigned index_count;
    unsigned power_id, bits_per_unit;
} SOURCES[] = {
    [MALI_SOURCE_JOB_SLOT] = {"job_slot", MALI_JOB_SLOTS, 16, 0, 0},
    [MALI_SOURCE_ADDRESS_SPACE] = {"address_space", MALI_SPACE_IN_USE, 16, 0, 0},
    [MALI_SOURCE_PAGE_FAULTS] = {"page_faults", MALI_PAGE_FAULT, 16, 0, 0},
    [MALI_SOURCE_ALLOCATED_PAGES] = {"allocated_pages", MALI_ALLOCATED_PAGES, 1, 0, 0},
    [MALI_SOURCE_SHADER_POWER] = {"shader_power", MALI_POWER, 64, 0x100, 1},
    [MALI_SOURCE_TILER_POWER] = {"tiler_power", MALI_POWER, 64, 0x110, 1},
    /* A cache has the bit of its group's first shader core. */
    [MALI_SOURCE_L2_POWER] = {"l2_power", MALI_POWER, 16, 0x120, 4},
};

bool mali_gauge_for(struct mali_gauge *gauge, const struct event *event)
{
    const char *name = attributes_get(&event->attributes, "source");
    for (enum mali_source source = 0; source < COUNT_OF(SOURCES); source++) {
        uint64_t index = 0;
        if (!text_is(SOURCES[source].name, name))
            continue;
        bool has_index = attributes_get_u64(&event->attributes, "index", &index);
        *gauge = (struct mali_gauge){.source = source, .index = (unsigned)index};
        return (has_index || SOURCES[source].index_count == 1) &&
               index < SOURCES[source].index_count;
    }
    return false;
}

unsigned mali_gauge_tracepoints(const struct mali_gauge *gauge)
{
    unsigned ending = gauge->source == MALI_SOURCE_ADDRESS_SPACE ? 1U << MALI_SPACE_RELEASED : 0;
    return 1U << SOURCES[gauge->source].tracepoint | ending;
}

bool mali_gauge_is_share(const struct mali_gauge *gauge)
{
    return gauge->source != MALI_SOURCE_PAGE_FAULTS && gauge->source != MALI_SOURCE_ALLOCATED_PAGES;
}

void mali_gauge_forget(struct mali_gauge *gauge, uint64_t time_ns)
{
    enum mali_tracepoint tracepoint = SOURCES[gauge->source].tracepoint;
    gauge->is_known = tracepoint != MALI_ALLOCATED_PAGES && tracepoint != MALI_POWER;
    gauge->depth = 0;
    gauge->time_ns = time_ns;
}

void mali_gauge_advance(struct mali_gauge *gauge, uint64_t time_ns)
{
    /* A record may reach its ring just after a read that its time lies before. */
    if (time_ns <= gauge->time_ns)
        return;
    if (gauge->is_known && mali_gauge_is_share(gauge)) {
        gauge->whole += time_ns - gauge->time_ns;
        gauge->total += gauge->depth ? time_ns - gauge->time_ns : 0;
    }
    gauge->time_ns = time_ns;
}

/* A start only queues a job, so two starts before the first stop are normal. */
static void take_job(struct mali_gauge *gauge, uint64_t event_id)
{
    if ((event_id >> 16 & 0xff) != gauge->index)
        return;
    if ((event_id >> 24 & 0xf) == JOB_START)
        gauge->depth += gauge->depth < JOBS_PER_SLOT;
    else
        gauge->depth -= gauge->depth > 0;
}

static void take_power(struct mali_gauge *gauge, const struct mali_record *record)
{
    if (record->event_id != SOURCES[gauge->source].power_id)
        return;
    gauge->depth = record->value >> gauge->index * SOURCES[gauge->source].bits_per_unit & 1;
    gauge->is_known = true;
}

void mali_gauge_take(struct mali_gauge *gauge, const struct mali_record *record)
{
    if (!(mali_gauge_tracepoints(gauge) & 1U << record->tracepoint))
        return;
    mali_gauge_advance(gauge, record->time_ns);
    if (record->tracepoint == MALI_JOB_SLOTS) {
        take_job(gauge, record->event_id);
    } else if (record->tracepoint == MALI_POWER) {
        take_power(gauge, record);
    } else if (record->tracepoint == MALI_ALLOCATED_PAGES) {
        gauge->total = record->event_id;
        gauge->is_known = true;
    } else if (record->event_id == gauge->index && record->tracepoint == MALI_PAGE_FAULT) {
        gauge->total += record->value;
    } else if (record->event_id == gauge->index) {
        gauge->depth = record->tracepoint == MALI_SPACE_IN_USE;
    }
}
