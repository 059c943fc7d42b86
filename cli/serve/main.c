/* countertop-serve, the program behind `countertop serve`. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/program.h"
#include "cli/serve/address.h"
#include "cli/serve/http.h"
#include "cli/session.h"

static struct monitor *volatile monitor_to_wake;
static volatile sig_atomic_t stop_signal;

static void on_signal(int number)
{
    stop_signal = number;
    if (monitor_to_wake)
        monitor_wake(monitor_to_wake);
}

static size_t note_verdicts(const struct monitor *monitor)
{
    size_t counted = 0;
    session_note_missing(&monitor->setup.selection);
    for (size_t i = 0; i < monitor->setup.selection.count; i++) {
        const struct series *series = monitor->rows[i];
        counted += series && !series->verdict.refused;
        if (series && series->verdict.refused)
            output_note("cannot count %s: %s%s%s", series->event->full_name, series->verdict.reason,
                        *series->verdict.fix ? "; to fix it: " : "", series->verdict.fix);
    }
    if (!counted)
        output_note("there is nothing to serve; name events with -e, or see `countertop doctor`");
    return counted;
}

static void keep_books(struct http *http)
{
    struct monitor *monitor = http->monitor;
    while (!stop_signal && !scope_has_ended(&monitor->scope)) {
        if (monitor_step(monitor) != STEP_FRAME)
            continue;
        monitor_lock(monitor);
        ledger_add_frame(&http->ledger, monitor);
        monitor_unlock(monitor);
    }
    if (!stop_signal)
        output_note("process %d has exited", (int)monitor->scope.pid);
}

static int serve_monitor(struct monitor *monitor, int socket)
{
    struct http http = {.monitor = monitor};
    struct error error;
    monitor_start(monitor, UINT64_MAX);
    if (!note_verdicts(monitor))
        return ERROR_FAILED;
    monitor_to_wake = monitor;
    const struct sigaction stop = {.sa_handler = on_signal};
    struct sigaction on_hang_up;
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    /* Counters are given back after a hang-up too, unless nohup asked to carry on. */
    if (sigaction(SIGHUP, NULL, &on_hang_up) == 0 && on_hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &stop, NULL);
    scope_describe(&monitor->scope, http.ledger.scope, sizeof http.ledger.scope);
    if (!http_start(&http, socket, &error))
        return output_error(&error);
    char *address = address_of(socket);
    output_note("serving http://%s/metrics", address);
    free(address);
    keep_books(&http);
    http_stop(&http);
    ledger_free(&http.ledger);
    return 0;
}

static int serve_session(struct session *session, const struct options *options)
{
    struct error error;
    int socket = session_check_fit(session, &error)
                     ? address_listen(options->listen ? options->listen : ADDRESS_DEFAULT, &error)
                     : -1;
    if (socket < 0)
        return output_error(&error);
    struct monitor *monitor = session_make_monitor(session, options, NULL);
    int status = serve_monitor(monitor, socket);
    monitor_to_wake = NULL;
    monitor_free(monitor);
    close(socket);
    return status;
}

static int run(const struct options *options)
{
    if (!text_is(options->command, "serve") || options->words.count || options->launch) {
        output_note("start this program as `countertop serve`");
        return ERROR_USAGE;
    }
    if (options->host || options->via || options->record || options->output ||
        options->has_format || options->count) {
        output_note("serve answers scrapes for this machine until it is stopped, so it takes no "
                    "--host, --via, --record, --output, --format or --count");
        return ERROR_USAGE;
    }
    return session_run(options, serve_session);
}

int main(int argc, char **argv)
{
    return program_run(argc, argv, run);
}
