#include <errno.h>
#include <signal.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/output.h"
#include "cli/session.h"
#include "cli/values.h"
#include "core/stream/recorder.h"
#include "core/stream/remote.h"

static struct monitor *volatile monitor_to_wake;
static volatile sig_atomic_t stop_signal;

static void on_signal(int number)
{
    int cause = errno;
    if (number != SIGCHLD)
        stop_signal = number;
    if (monitor_to_wake)
        monitor_wake(monitor_to_wake);
    errno = cause;
}

static void catch_signals(struct monitor *monitor)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};
    monitor_to_wake = monitor;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        /* Without SA_RESTART, a write to a stalled pipe can be interrupted. nohup is honoured. */
        struct sigaction action = {.sa_handler = on_signal,
                                   .sa_flags = numbers[i] == SIGCHLD ? SA_RESTART : 0};
        struct sigaction before;
        if (sigaction(numbers[i], &action, &before) == 0 && numbers[i] == SIGHUP &&
            before.sa_handler == SIG_IGN)
            sigaction(SIGHUP, &before, NULL);
    }
}

static bool same_verdict(const struct series *a, const struct series *b)
{
    return a && b && a->verdict.refused == b->verdict.refused &&
           a->verdict.user_only == b->verdict.user_only &&
           text_is(a->verdict.reason, b->verdict.reason);
}

/* Each reason once, with the events that it holds for. Returns how many events are counted. */
static size_t note_verdicts(const struct monitor *monitor)
{
    const struct selection *selection = &monitor->setup.selection;
    size_t counted = 0;
    session_note_missing(selection);
    if (!selection->count)
        output_note("there is nothing to count; name events with -e, or see `countertop doctor`");
    for (size_t i = 0; i < selection->count; i++) {
        const struct series *series = monitor->rows[i];
        counted += series && !series->verdict.refused;
        if (!series || (!series->verdict.refused && !series->verdict.user_only))
            continue;
        size_t first = 0;
        while (!same_verdict(monitor->rows[first], series))
            first++;
        char names[512] = "";
        for (size_t j = i; first == i && j < selection->count; j++) {
            if (same_verdict(monitor->rows[j], series))
                text_append(names, sizeof names, "%s%s", j > i ? ", " : "",
                            selection->picks[j].name);
        }
        if (*names && series->verdict.refused)
            output_note("cannot count %s: %s", names, series->verdict.reason);
        else if (*names)
            output_note("counting %s in user mode only, for lack of privilege", names);
        if (*names && *series->verdict.fix)
            output_note("  to fix it: %s", series->verdict.fix);
    }
    return counted;
}

/* Says it once, and returns whether it has. */
static bool note_unscheduled(const struct monitor *monitor)
{
    for (size_t i = 0; i < monitor->setup.selection.count; i++) {
        const struct series *series = monitor->rows[i];
        if (series && series->whole.live.value.state == VALUE_NOT_SCHEDULED) {
            output_note("%s was not scheduled: %s", series->event->full_name,
                        VALUE_NOT_SCHEDULED_CAUSE);
            return true;
        }
    }
    return false;
}

static void note_link(struct remote *remote, bool *was_up)
{
    struct remote_status status = remote_status(remote);
    if (status.up && !*was_up)
        output_note("the link to %s is back", remote_name(remote));
    if (!status.up && *was_up)
        output_note("the link to %s is down: %s; trying again", remote_name(remote),
                    status.trouble);
    *was_up = status.up;
}

/* True if the command was cut short because enough samples had been taken. `writer` is NULL when
 * the values are only recorded. */
static bool sample(struct monitor *monitor, struct remote *remote, struct launch *launch,
                   struct values_writer *writer, FILE *out, uint64_t count)
{
    const struct sink *recording = recorder_sink(monitor);
    for (bool noted = false, link_up = true;;) {
        /* The command decides what a signal means, and its end is ours. */
        if (stop_signal && launch && !launch->ended)
            kill(launch->pid, stop_signal);
        else if (stop_signal)
            return false;
        stop_signal = 0;
        bool last = launch && launch_has_ended(launch);
        if (last)
            last = monitor_cut(monitor);
        else if (monitor_step(monitor) != STEP_FRAME)
            continue;
        noted = noted || note_unscheduled(monitor);
        if (remote)
            note_link(remote, &link_up);
        if (recording && recording->failure)
            return !last;
        if (writer)
            values_write(writer);
        if (fflush(out) != 0 || last || monitor->frame_count == count)
            return !last;
        if (monitor_scope_has_ended(monitor)) {
            output_note("process %d has exited", (int)monitor->scope.pid);
            return true;
        }
    }
}

static bool only_records(const struct options *options)
{
    return text_is(options->command, "record");
}

static int count_and_write(const struct session *session, struct monitor *monitor,
                           struct launch *launch, const struct options *options)
{
    monitor_start(monitor, UINT64_MAX);
    if (!note_verdicts(monitor))
        return ERROR_FAILED;
    struct error error;
    if (!session_start_recording(session, options, monitor, &error))
        return output_error(&error);
    FILE *out = output_open(options);
    if (!out)
        return ERROR_FAILED;
    int status = 0;
    catch_signals(monitor);
    if (launch && !launch_release(launch, &error)) {
        output_error(&error);
        return output_close(out, options, launch->status);
    }
    struct values_writer *writer =
        only_records(options) ? NULL : values_start(out, options->format, monitor);
    if (!sample(monitor, session->remote, launch, writer, out, options->count) && launch)
        status = launch->status;
    status = output_close(out, options, status);
    if (writer)
        values_free(writer);
    return status;
}

static int stat_selection(struct session *session, const struct options *options,
                          struct launch *launch)
{
    struct error error;
    if (!session_check_fit(session, &error))
        return output_error(&error);
    struct monitor *monitor = session_make_monitor(session, options, launch);
    monitor->only_total =
        launch && !options->interval_ms && !options->count && !only_records(options);
    int status = session_end_recording(monitor, count_and_write(session, monitor, launch, options));
    monitor_to_wake = NULL;
    monitor_free(monitor);
    return status;
}

static int stat_session(struct session *session, const struct options *options)
{
    if (!options->launch)
        return stat_selection(session, options, NULL);
    struct launch launch;
    struct error error;
    int status = launch_prepare(&launch, options->launch, -1, &error)
                     ? stat_selection(session, options, &launch)
                     : output_error(&error);
    launch_stop(&launch);
    return status;
}

int command_stat(const struct options *options)
{
    return session_run(options, stat_session);
}
