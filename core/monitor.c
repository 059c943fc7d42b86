#include "core/monitor.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/derive.h"
#include "core/stream/recorder.h"
#include "core/survey/sweep.h"
#include "core/thread.h"

void monitor_lock(struct monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
}

void monitor_unlock(struct monitor *monitor)
{
    pthread_mutex_unlock(&monitor->lock);
}

static int compare_series(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)(*(struct series *const *)left)->event;
    uintptr_t b = (uintptr_t)(*(struct series *const *)right)->event;
    return (a > b) - (a < b);
}

static struct series **find_entry(const struct monitor *monitor, const struct event *event)
{
    struct series key;
    key.event = (struct event *)event;
    return monitor->series_count ? bsearch(&(struct series *){&key}, monitor->series,
                                           monitor->series_count, sizeof &key, compare_series)
                                 : NULL;
}

struct series *monitor_find(const struct monitor *monitor, const struct event *event)
{
    struct series **entry = find_entry(monitor, event);
    return entry ? *entry : NULL;
}

static void share_out_history(struct monitor *monitor)
{
    size_t rows = 0;
    size_t instances = 0;
    for (size_t i = 0; i < monitor->series_count; i++) {
        rows += monitor->series[i]->picked;
        instances += monitor->series[i]->picked ? monitor->series[i]->instance_count : 0;
    }
    /* Half is for the rows and half for their instances, which are given less. */
    size_t half = monitor->keeps_history ? LIMIT_HISTORY_BYTES / 2 / sizeof(struct point) : 0;
    size_t for_row = half / (rows ? rows : 1);
    size_t for_instance = half / (instances ? instances : 1);
    for_row = for_row < HISTORY_MOST_POINTS ? for_row : HISTORY_MOST_POINTS;
    for_instance =
        for_instance < HISTORY_MOST_POINTS / 16 ? for_instance : HISTORY_MOST_POINTS / 16;
    for (size_t i = 0; i < monitor->series_count; i++) {
        struct series *series = monitor->series[i];
        history_resize(&series->whole.history, series->picked ? for_row : 0);
        for (size_t j = 0; j < series->instance_count; j++)
            history_resize(&series->instances[j].history, series->picked ? for_instance : 0);
    }
}

static void announce(struct monitor *monitor)
{
    if (monitor->in_background && !atomic_exchange(&monitor->has_news, true))
        eventfd_write(monitor->news_fd, 1);
}

static void learn_layout(struct monitor *monitor, const struct frame *frame)
{
    for (size_t i = 0; i < monitor->series_count; i++)
        monitor->sample_indices[i] = SIZE_MAX;
    for (size_t i = 0; i < frame->count; i++) {
        struct series **entry = find_entry(monitor, frame->samples[i].event);
        if (entry)
            monitor->sample_indices[entry - monitor->series] = i;
    }
    monitor->layout = frame->layout;
    monitor->layout_known = true;
}

static void on_frame(struct monitor *monitor, const struct frame *frame)
{
    monitor_lock(monitor);
    if (!monitor->layout_known || monitor->layout != frame->layout)
        learn_layout(monitor, frame);
    bool instances_changed = false;
    for (size_t i = 0; i < monitor->series_count; i++) {
        struct series *series = monitor->series[i];
        size_t index = monitor->sample_indices[i];
        bool waits_its_turn = monitor->rotating && !series->verdict.refused;
        const struct sample none = {.total.state =
                                        waits_its_turn ? VALUE_NOT_SCHEDULED : VALUE_PENDING};
        if (!series->derivation)
            instances_changed |=
                series_add(series, frame, index < frame->count ? &frame->samples[index] : &none);
    }
    for (size_t i = 0; i < monitor->derived_count; i++) {
        struct series *series = monitor->derived[i];
        struct sample sample = derive_sample(series->derivation, clock_seconds(frame->interval_ns));
        instances_changed |= series_add(series, frame, &sample);
    }
    if (instances_changed)
        share_out_history(monitor);
    recorder_note_frame(monitor, frame);
    monitor->frame_count++;
    monitor->missed += frame->missed;
    monitor->time = clock_seconds(frame->time_ns);
    monitor->interval = clock_seconds(frame->interval_ns);
    if (!monitor->paused) {
        monitor->shown_time = monitor->time;
        for (size_t i = 0; i < monitor->series_count; i++)
            series_show(monitor->series[i]);
        announce(monitor);
    }
    monitor_unlock(monitor);
}

static void judge_metrics(const struct monitor *monitor)
{
    for (size_t i = 0; i < monitor->derived_count; i++)
        monitor->derived[i]->verdict = derive_verdict(monitor->derived[i]->derivation);
}

static void on_verdict(struct monitor *monitor, const struct event *event,
                       const struct verdict *verdict)
{
    monitor_lock(monitor);
    struct series *series = monitor_find(monitor, event);
    /* Rotation repeats each verdict many times a second. */
    if (series && !series->held_back && memcmp(&series->verdict, verdict, sizeof *verdict) != 0) {
        series->verdict = *verdict;
        judge_metrics(monitor);
        recorder_note_verdicts(monitor);
        announce(monitor);
    }
    monitor_unlock(monitor);
}

static bool can_be_opened(const struct event *event)
{
    return event->catalog->device && !event->unavailable && !event->group->unavailable;
}

static bool steps_aside(const struct monitor *monitor, const struct event *event)
{
    return monitor->sweep && sweep_needs(monitor->sweep, event);
}

static void judge_before_opening(const struct monitor *monitor, struct series *series)
{
    const struct plan *plan = &monitor->plan;
    struct event *event = series->event;
    size_t turns = monitor->setup.rotate ? plan->passes.count : 1;
    size_t turn = 0;
    while (!plan->fits && turn < turns && !plan_find(&plan->passes.items[turn], event))
        turn++;
    bool was_held_back = series->held_back;
    series->held_back = true;
    if (!can_be_opened(event)) {
        series->verdict = *library_check(event, &monitor->scope);
    } else if (steps_aside(monitor, event)) {
        verdict_refuse(&series->verdict, "stepped aside for the sweep");
        verdict_advise(&series->verdict, "stop the sweep with x in its view");
    } else if (turn == turns) {
        verdict_refuse(&series->verdict, "does not fit: %s", plan->conflict.reason);
        verdict_advise(&series->verdict, "take an event out, or rotate");
    } else {
        series->held_back = false;
        series->verdict = was_held_back ? (struct verdict){0} : series->verdict;
    }
}

struct series_list {
    struct series **items;
    size_t count, capacity;
};

/* A metric's operands are kept before it, so the list is in the order of working out. */
static struct series *keep_series(const struct monitor *monitor, struct series_list *kept,
                                  struct event *event)
{
    struct series *series = monitor_find(monitor, event);
    for (size_t i = 0; !series && i < kept->count; i++)
        series = kept->items[i]->event == event ? kept->items[i] : NULL;
    if (series && series->wanted)
        return series;
    series = series ? series : series_new(event);
    series->wanted = true;
    series->picked = false;
    const struct metric *metric = event->kind == EVENT_METRIC ? metric_of(event) : NULL;
    bool derived = metric && (metric->formula || !monitor->source.is_recording);
    if (derived && (!series->derivation || series->derivation->metric != metric)) {
        series_clear(series);
        derive_free(series->derivation);
        series->derivation = derive_new(metric);
    }
    for (size_t i = 0; metric && i < metric->operand_count; i++) {
        struct series *operand = keep_series(monitor, kept, metric->operands[i]);
        if (derived)
            series->derivation->operands[i] = operand;
    }
    kept->items = memory_reserve(kept->items, &kept->capacity, kept->count + 1, sizeof series);
    kept->items[kept->count++] = series;
    return series;
}

static void update_series(struct monitor *monitor)
{
    const struct selection *selection = &monitor->setup.selection;
    struct series_list kept = {memory_new(1, sizeof *kept.items), 0, 1};
    for (size_t i = 0; i < monitor->series_count; i++)
        monitor->series[i]->wanted = false;
    monitor->rows = memory_resize(monitor->rows, selection->count, sizeof *monitor->rows);
    for (size_t i = 0; i < selection->count; i++) {
        struct event *event = selection->picks[i].event;
        monitor->rows[i] = event ? keep_series(monitor, &kept, event) : NULL;
        if (event)
            monitor->rows[i]->picked = true;
    }
    for (size_t i = 0; i < monitor->series_count; i++) {
        if (!monitor->series[i]->wanted)
            series_free(monitor->series[i]);
    }
    monitor->derived = memory_resize(monitor->derived, kept.count, sizeof *monitor->derived);
    monitor->derived_count = 0;
    for (size_t i = 0; i < kept.count; i++) {
        if (kept.items[i]->derivation)
            monitor->derived[monitor->derived_count++] = kept.items[i];
        else if (!monitor->source.is_recording)
            judge_before_opening(monitor, kept.items[i]);
    }
    judge_metrics(monitor);
    free(monitor->series);
    qsort(kept.items, kept.count, sizeof *kept.items, compare_series);
    monitor->series = kept.items;
    monitor->series_count = kept.count;
    monitor->sample_indices = memory_resize(monitor->sample_indices, kept.count, sizeof(size_t));
    monitor->layout_known = false;
    share_out_history(monitor);
}

/* The plan's passes without what is absent. Passes that differed only in that become one. */
static struct passes passes_to_count(const struct monitor *monitor)
{
    const struct passes *planned = &monitor->plan.passes;
    struct passes passes = {memory_new(planned->count, sizeof *passes.items), 0};
    for (size_t turn = 0; turn < (monitor->setup.rotate ? planned->count : 1); turn++) {
        struct pass *pass = &passes.items[passes.count++];
        *pass = (struct pass){memory_new(planned->items[turn].count, sizeof *pass->items), 0};
        bool adds_something = turn == 0;
        for (size_t i = 0; i < planned->items[turn].count; i++) {
            const struct assignment *item = &planned->items[turn].items[i];
            if (!can_be_opened(item->event) || steps_aside(monitor, item->event))
                continue;
            pass->items[pass->count++] = *item;
            adds_something = adds_something || !plan_find(&passes.items[0], item->event);
        }
        if (!adds_something)
            free(passes.items[--passes.count].items);
    }
    return passes;
}

unsigned monitor_interval_ms(const struct monitor *monitor)
{
    return monitor->setup.interval_ms ? monitor->setup.interval_ms : MONITOR_DEFAULT_INTERVAL_MS;
}

void monitor_apply(struct monitor *monitor)
{
    plan_free(&monitor->plan);
    monitor->plan = plan_make(&monitor->setup.selection);
    struct passes passes = passes_to_count(monitor);
    monitor_lock(monitor);
    monitor->rotating = passes.count > 1 && !monitor->source.is_recording;
    update_series(monitor);
    recorder_note_setup(monitor);
    monitor_unlock(monitor);
    const struct schedule schedule = {
        .passes = passes.items,
        .pass_count = passes.count,
        .setup = &monitor->setup,
        .scope = &monitor->scope,
        .scope_serial = monitor->scope_serial,
        .interval_ns = monitor->only_total ? 0 : monitor_interval_ms(monitor) * NS_PER_MS};
    monitor->source.configure(monitor->source.state, &schedule);
    passes_free(&passes);
}

void monitor_note_edit(struct monitor *monitor)
{
    monitor_lock(monitor);
    recorder_note_setup(monitor);
    monitor_unlock(monitor);
}

static void clear_series(struct monitor *monitor)
{
    monitor_lock(monitor);
    for (size_t i = 0; i < monitor->series_count; i++)
        series_clear(monitor->series[i]);
    share_out_history(monitor);
    monitor_unlock(monitor);
}

void monitor_forget(struct monitor *monitor)
{
    clear_series(monitor);
    monitor->frame_count = monitor->missed = 0;
    monitor->time = monitor->shown_time = 0;
}

bool monitor_scope_has_ended(const struct monitor *monitor)
{
    const struct source *source = &monitor->source;
    return source->has_ended ? source->has_ended(source->state) : scope_has_ended(&monitor->scope);
}

void monitor_set_scope(struct monitor *monitor, const struct scope *scope)
{
    monitor->scope = *scope;
    setup_set_scope(&monitor->setup, scope);
    /* First, so that no frame of the old scope can follow the clearing. */
    monitor_reopen(monitor);
    clear_series(monitor);
}

void monitor_reopen(struct monitor *monitor)
{
    monitor->scope_serial++;
    monitor->library->scope_serial++;
    monitor_apply(monitor);
}

void monitor_set_paused(struct monitor *monitor, bool paused)
{
    monitor_lock(monitor);
    monitor->paused = paused;
    monitor->shown_time = monitor->time;
    for (size_t i = 0; i < monitor->series_count; i++)
        series_show(monitor->series[i]);
    monitor_unlock(monitor);
}

struct monitor *monitor_new(struct library *library, struct source source, struct setup *setup,
                            const struct scope *scope)
{
    struct monitor *monitor = memory_new(1, sizeof *monitor);
    monitor->library = library;
    monitor->source = source;
    monitor->setup = *setup;
    *setup = (struct setup){0};
    monitor->scope = *scope;
    pthread_mutex_init(&monitor->lock, NULL);
    return monitor;
}

void monitor_free(struct monitor *monitor)
{
    if (monitor->in_background) {
        atomic_store(&monitor->stopping, true);
        monitor_wake(monitor);
        pthread_join(monitor->thread, NULL);
    }
    monitor->source.free(monitor->source.state);
    if (monitor->in_background)
        close(monitor->news_fd);
    for (size_t i = 0; i < monitor->series_count; i++)
        series_free(monitor->series[i]);
    free(monitor->series);
    free(monitor->sample_indices);
    free(monitor->derived);
    free(monitor->rows);
    plan_free(&monitor->plan);
    setup_free(&monitor->setup);
    free(monitor);
}

void monitor_start(struct monitor *monitor, uint64_t first_ns)
{
    monitor_apply(monitor);
    monitor->source.start(monitor->source.state, &(struct listener){monitor, on_frame, on_verdict},
                          first_ns);
}

enum step monitor_step(struct monitor *monitor)
{
    return monitor->source.step(monitor->source.state);
}

bool monitor_cut(struct monitor *monitor)
{
    return monitor->source.cut(monitor->source.state);
}

void monitor_wake(struct monitor *monitor)
{
    monitor->source.wake(monitor->source.state);
}

static void *sample(void *argument)
{
    struct monitor *monitor = argument;
    while (!atomic_load(&monitor->stopping) && monitor_step(monitor) != STEP_END)
        continue;
    return NULL;
}

int monitor_run_in_background(struct monitor *monitor)
{
    monitor_lock(monitor);
    monitor->news_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    monitor->in_background = true;
    monitor_unlock(monitor);
    monitor->thread = thread_start(sample, monitor);
    return monitor->news_fd;
}

void monitor_take_news(struct monitor *monitor)
{
    eventfd_read(monitor->news_fd, &(eventfd_t){0});
    atomic_store(&monitor->has_news, false);
}
