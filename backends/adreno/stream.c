/* Samples come on the GPU's clock and reads on the host's. So that a rate does not jitter by a
 * period, counts wait in a backlog, and each read takes out as much sampled time as has passed. */
#include "backends/adreno/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/adreno/msm.h"
#include "backends/adreno/stream_request.h"

enum { SAMPLES_PER_READ = 32 };
#define LONGEST_BACKLOG_NS (2 * ADRENO_PERIOD_NS)
#define PATIENCE_NS (4 * ADRENO_PERIOD_NS)

struct adreno_stream {
    int node, fd;
    struct adreno_layout layout;
    uint64_t *buffer;
    size_t buffered; /* the bytes of a sample that a read has split */

    struct msm_perfcntr_sample *baseline;
    bool has_baseline, has_started;
    uint64_t *backlog;
    uint64_t backlog_ns;
    unsigned samples, breaks; /* since the last read */

    uint64_t suspends;
    bool may_be_asleep;
};

static bool has_fallen(const struct adreno_stream *stream, const struct msm_perfcntr_sample *sample)
{
    bool fallen = sample->ticks < stream->baseline->ticks;
    for (size_t i = 0; i < stream->layout.count; i++)
        fallen |= sample->values[i] < stream->baseline->values[i];
    return fallen;
}

static void take_sample(struct adreno_stream *stream, const struct msm_perfcntr_sample *sample)
{
    bool follows = sample->seqno && stream->has_baseline;
    /* What fell may be a torn value, from which the next would seem to leap. */
    bool fallen = follows && has_fallen(stream, sample);
    if (follows && !fallen) {
        for (size_t i = 0; i < stream->layout.count; i++)
            stream->backlog[i] += sample->values[i] - stream->baseline->values[i];
        stream->backlog_ns += (sample->ticks - stream->baseline->ticks) * 625 / 12;
    } else if (stream->has_started) {
        stream->breaks++;
    }
    memcpy(stream->baseline, sample, stream->layout.sample_size);
    stream->has_baseline = !fallen;
    stream->has_started = true;
    stream->samples++;
}

static bool drain(struct adreno_stream *stream)
{
    size_t size = stream->layout.sample_size;
    char *bytes = (char *)stream->buffer;
    for (;;) {
        ssize_t got =
            read(stream->fd, bytes + stream->buffered, SAMPLES_PER_READ * size - stream->buffered);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got == 0 || errno == EAGAIN;
        size_t used = 0;
        for (stream->buffered += (size_t)got; stream->buffered - used >= size; used += size)
            take_sample(stream, (const void *)(bytes + used));
        stream->buffered -= used;
        memmove(bytes, bytes + used, stream->buffered);
    }
}

/* Two samples make the first count. Waiting for them puts counts behind the first read. */
static void await_first_count(struct adreno_stream *stream)
{
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    for (uint64_t now_ns;
         drain(stream) && !stream->backlog_ns && (now_ns = clock_now_ns()) < deadline_ns;) {
        struct timespec timeout = clock_timespec(deadline_ns - now_ns);
        ppoll(&(struct pollfd){.fd = stream->fd, .events = POLLIN}, 1, &timeout, NULL);
    }
    stream->may_be_asleep = !stream->has_started;
    stream->has_started = true;
}

struct adreno_stream *adreno_stream_open(int fd, const struct batch *batch,
                                         struct verdict *verdicts)
{
    struct adreno_stream *stream = memory_new(1, sizeof *stream);
    struct adreno_layout *layout = &stream->layout;
    stream->node = fd;
    layout->items = memory_new(batch->count, sizeof *layout->items);
    msm_get_tally(fd, MSM_SUSPENDS, &stream->suspends);
    stream->fd = adreno_stream_request(fd, batch, verdicts, layout);
    if (stream->fd < 0) {
        adreno_stream_close(stream);
        return NULL;
    }
    fcntl(stream->fd, F_SETFL, O_NONBLOCK);
    stream->buffer = memory_new(SAMPLES_PER_READ, layout->sample_size);
    stream->baseline = memory_new(1, layout->sample_size);
    stream->backlog = memory_new(layout->count, sizeof *stream->backlog);
    await_first_count(stream);
    return stream;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t share_of(uint64_t count, uint64_t part_ns, uint64_t whole_ns)
{
    return part_ns == whole_ns ? count
                               : (uint64_t)((double)count * (double)part_ns / (double)whole_ns);
}

/* A backlog only grows long when late samples cover time that has been reported as unmeasured.
 * That excess is dropped, as it would make a spike. */
static uint64_t pay_out(struct adreno_stream *stream, uint64_t elapsed_ns, struct reading *readings)
{
    uint64_t paid_ns = least(stream->backlog_ns, elapsed_ns);
    uint64_t kept_ns = least(stream->backlog_ns - paid_ns, LONGEST_BACKLOG_NS);
    for (size_t i = 0; i < stream->layout.count; i++) {
        uint64_t paid = share_of(stream->backlog[i], paid_ns, stream->backlog_ns);
        readings[stream->layout.items[i]].value += paid;
        stream->backlog[i] =
            share_of(stream->backlog[i] - paid, kept_ns, stream->backlog_ns - paid_ns);
    }
    stream->backlog_ns = kept_ns;
    return paid_ns;
}

uint64_t adreno_stream_read(struct adreno_stream *stream, uint64_t elapsed_ns,
                            struct reading *readings)
{
    /* Silence alone does not tell a sleeping GPU from one that has gone. */
    uint64_t suspends;
    bool alive = msm_get_tally(stream->node, MSM_SUSPENDS, &suspends) && drain(stream);
    bool fell_asleep = suspends != stream->suspends;
    bool slept = fell_asleep || stream->may_be_asleep;
    uint64_t counted_ns = pay_out(stream, elapsed_ns, readings);

    enum reading_state state = READING_MEASURED;
    if (!alive)
        state = READING_FAILED;
    else if (stream->breaks && !slept)
        state = READING_RESET;
    else if (!counted_ns)
        state = slept ? READING_ASLEEP : READING_NOT_SCHEDULED;
    for (size_t i = 0; i < stream->layout.count; i++)
        readings[stream->layout.items[i]].state = state;
    /* Nothing happens during sleep, so only the first period after each waking is unmeasured. */
    if (slept)
        counted_ns = elapsed_ns - least(stream->breaks * ADRENO_PERIOD_NS, elapsed_ns - counted_ns);

    stream->may_be_asleep = fell_asleep || (stream->may_be_asleep && !stream->samples);
    stream->suspends = suspends;
    stream->samples = stream->breaks = 0;
    return counted_ns;
}

uint64_t adreno_stream_longest_gap_ns(const struct adreno_stream *stream)
{
    return stream->layout.samples_buffered / 2 * ADRENO_PERIOD_NS;
}

void adreno_stream_close(struct adreno_stream *stream)
{
    if (stream->fd >= 0)
        close(stream->fd);
    free(stream->layout.items);
    free(stream->buffer);
    free(stream->baseline);
    free(stream->backlog);
    free(stream);
}
