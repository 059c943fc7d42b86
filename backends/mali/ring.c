#include "backends/mali/ring.h"

#include <string.h>

/* The kernel notes a loss only with the next record that fits, which may never come. */
enum { NEARLY_FULL_BYTES = 2 * MALI_RAW_BYTES };

static void copy_out(const struct mali_ring *ring, uint64_t position, void *to, size_t size)
{
    size_t start = (size_t)(position & (ring->size - 1));
    size_t first = size < ring->size - start ? size : ring->size - start;
    memcpy(to, ring->data + start, first);
    memcpy((unsigned char *)to + first, ring->data, size - first);
}

static bool read_sample(struct mali_ring *ring, size_t record_size)
{
    const size_t time_at = sizeof(struct perf_event_header);
    const size_t size_at = time_at + sizeof(uint64_t);
    const size_t raw_at = size_at + sizeof(uint32_t);
    uint32_t raw_size;
    if (record_size < raw_at)
        return false;
    copy_out(ring, ring->tail + time_at, &ring->next.time_ns, sizeof ring->next.time_ns);
    copy_out(ring, ring->tail + size_at, &raw_size, sizeof raw_size);
    if (raw_size > record_size - raw_at)
        return false;
    ring->next.size = raw_size < MALI_RAW_BYTES ? raw_size : MALI_RAW_BYTES;
    copy_out(ring, ring->tail + raw_at, ring->next.raw, ring->next.size);
    return true;
}

static void advance(struct mali_ring *ring, bool *lost)
{
    while (!ring->has_next && ring->tail != ring->head) {
        struct perf_event_header header;
        copy_out(ring, ring->tail, &header, sizeof header);
        bool is_whole = header.size >= sizeof header && header.size <= ring->head - ring->tail;
        if (is_whole && header.type == PERF_RECORD_SAMPLE) {
            ring->has_next = read_sample(ring, header.size);
            *lost |= !ring->has_next;
        } else {
            *lost |= !is_whole || header.type == PERF_RECORD_LOST ||
                     header.type == PERF_RECORD_THROTTLE || header.type == PERF_RECORD_UNTHROTTLE;
        }
        ring->tail = is_whole ? ring->tail + header.size : ring->head;
        __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
    }
}

bool mali_rings_begin(struct mali_ring *rings, size_t count)
{
    bool has_room = true;
    for (struct mali_ring *ring = rings; ring < rings + count; ring++) {
        ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
        has_room &= ring->head - ring->tail + NEARLY_FULL_BYTES <= ring->size;
    }
    return has_room;
}

bool mali_rings_next(struct mali_ring *rings, size_t count, uint64_t until_ns,
                     struct mali_sample *sample, bool *lost)
{
    struct mali_ring *oldest = NULL;
    for (struct mali_ring *ring = rings; ring < rings + count; ring++) {
        advance(ring, lost);
        if (ring->has_next && (!oldest || ring->next.time_ns < oldest->next.time_ns))
            oldest = ring;
    }
    if (!oldest || oldest->next.time_ns > until_ns)
        return false;
    *sample = oldest->next;
    oldest->has_next = false;
    return true;
}
