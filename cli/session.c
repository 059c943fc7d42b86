#include "cli/session.h"

#include "backends/table.h"
#include "catalogs/reader.h"
#include "cli/output.h"
#include "core/presets.h"

struct library *session_open_library(const struct options *options, struct error *error)
{
    struct library *library = library_new(&options->machine, backend_table, &catalogs_reader);
    if (!options->catalogs.count ||
        library_restrict(library, options->catalogs.items, options->catalogs.count, error))
        return library;
    library_free(library);
    return NULL;
}

static bool choose_scope(struct session *session, const struct options *options,
                         struct error *error)
{
    struct scope *scope = &session->scope;
    const char *sysroot = options->machine.sysroot;
    bool by_cpu = options->all_cpus || options->cpus || options->cgroup;
    if (options->pid && by_cpu)
        return error_set(error, ERROR_USAGE, "-p cannot be combined with -a, -C or -G");
    if (options->per_cpu && !by_cpu && (options->pid || options->launch))
        return error_set(error, ERROR_USAGE,
                         "-A splits counts that are made on CPUs; a %s is counted wherever it runs",
                         options->pid ? "process" : "command without -a");
    if (options->pid)
        return scope_set_process(scope, options->pid, error);
    if (by_cpu)
        return (!options->cpus || scope_set_cpus(scope, options->cpus, sysroot, error)) &&
               (!options->cgroup || scope_set_cgroup(scope, options->cgroup, sysroot, error));
    if (options->launch) {
        scope->kind = SCOPE_COMMAND;
        return true;
    }
    return setup_get_scope(&session->setup, sysroot, scope, error) ||
           error_set(error, error->kind, "preset '%s': %s; -a counts on all CPUs instead",
                     options->preset, error->text);
}

static bool open_session(struct session *session, const struct options *options,
                         struct error *error)
{
    *session = (struct session){.library = session_open_library(options, error)};
    struct setup *setup = &session->setup;
    if (!session->library ||
        (options->preset && !presets_open(options->preset, session->library, setup, error)) ||
        !choose_scope(session, options, error))
        return false;
    setup_set_scope(setup, &session->scope);
    setup->interval_ms = options->interval_ms ? options->interval_ms : setup->interval_ms;
    setup->rotate |= options->rotate;
    setup->per_cpu |= options->per_cpu;
    for (size_t i = 0; i < options->events.count; i++) {
        if (!selection_add_list(&setup->selection, session->library, options->events.items[i],
                                error))
            return false;
    }
    return true;
}

int session_run(const struct options *options,
                int (*command)(struct session *session, const struct options *options))
{
    struct session session;
    struct error error;
    int status =
        open_session(&session, options, &error) ? command(&session, options) : output_error(&error);
    setup_free(&session.setup);
    library_free(session.library);
    return status;
}

void session_select_default(struct session *session, const struct options *options)
{
    if (!options->preset && !session->setup.selection.count)
        selection_add_default(&session->setup.selection, session->library, &session->scope);
}

bool session_check_plan(const struct plan *plan, bool rotate, struct error *error)
{
    const struct event *unplaced = plan_find_unplaced(plan);
    if (plan->fits || (rotate && !unplaced))
        return true;
    if (!unplaced)
        return error_set(error, ERROR_CONFLICT,
                         "the selection does not fit: %s. --rotate counts it in %zu passes",
                         plan->conflict.reason, plan->passes.count);
    return error_set(error, ERROR_CONFLICT,
                     "the selection does not fit: %s. Rotating cannot place %s either",
                     plan->conflict.reason, unplaced->name);
}

bool session_check_fit(const struct session *session, struct error *error)
{
    struct plan plan = plan_make(&session->setup.selection);
    bool countable = session_check_plan(&plan, session->setup.rotate, error);
    plan_free(&plan);
    return countable;
}

void session_note_missing(const struct selection *selection)
{
    for (size_t i = 0; i < selection->count; i++) {
        if (!selection->picks[i].event)
            output_note("%s: not in any catalog here", selection->picks[i].name);
    }
}
