/* The reading end of a perf ring buffer whose samples hold a time and a tracepoint's raw record. */
#ifndef BACKENDS_MALI_RING_H
#define BACKENDS_MALI_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MALI_RING_SAMPLE_TYPE (PERF_SAMPLE_TIME | PERF_SAMPLE_RAW)

/* Raw records are cut to this. The driver's are under 40 bytes. */
enum { MALI_RAW_BYTES = 128 };

struct mali_sample {
    uint64_t time_ns;
    size_t size;
    unsigned char raw[MALI_RAW_BYTES];
};

/* Zero-initialise all but the first three. */
struct mali_ring {
    struct perf_event_mmap_page *control;
    const unsigned char *data;
    size_t size; /* a power of two */
    uint64_t head, tail;
    bool has_next;
    struct mali_sample next;
};

/* Fixes how far the rings will be read. False if one is so full that it may be dropping records. */
bool mali_rings_begin(struct mali_ring *rings, size_t count);
/* Takes the oldest sample of all, unless it is later than `until_ns`. Sets `lost` on passing the
 * kernel's note that it dropped some. */
bool mali_rings_next(struct mali_ring *rings, size_t count, uint64_t until_ns,
                     struct mali_sample *sample, bool *lost);

#endif
