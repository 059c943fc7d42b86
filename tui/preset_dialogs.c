#include "tui/preset_dialogs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/file.h"
#include "core/preset_file.h"
#include "core/presets.h"
#include "core/stream/scope_words.h"

enum { PREVIEW_ROWS = 7 };
enum origin { ORIGIN_SAVED, ORIGIN_BUILT_IN, ORIGIN_UNSAVED };

static const char UNSAVED_LABEL[] = "(unsaved selection)";

/* Of what a preset holds, only these are worth an offer at the next start. */
static bool selection_has_changed(const struct screen *screen)
{
    json_t *now = preset_file_json(&screen->monitor->setup);
    json_t *then = json_loads(screen->saved_setup, 0, NULL);
    bool changed = !json_equal(json_object_get(now, "events"), json_object_get(then, "events"));
    json_decref(then);
    json_decref(now);
    return changed;
}

bool preset_dialogs_keep_unsaved(struct screen *screen, struct error *error)
{
    const struct monitor *monitor = screen->monitor;
    if (!screen->changed || !monitor->setup.selection.count || !selection_has_changed(screen))
        return true;
    char *path = presets_unsaved_path(error);
    bool kept = path && preset_file_write(path, &monitor->setup, error);
    free(path);
    screen->restored = kept;
    return kept ||
           error_set(error, ERROR_FAILED, "the unsaved selection was not kept: %s", error->text);
}

static bool read_unsaved(struct library *library, struct setup *setup, struct error *error)
{
    char *path = presets_unsaved_path(error);
    bool waiting = path && file_exists(path);
    if (!waiting)
        error_set(error, ERROR_NONE, "No unsaved selection is waiting.");
    bool read = waiting && preset_file_read(path, library, setup, error);
    free(path);
    return read;
}

static void forget_unsaved(void)
{
    struct error error;
    char *path = presets_unsaved_path(&error);
    if (path)
        unlink(path);
    free(path);
}

void preset_dialogs_offer_unsaved(struct screen *screen)
{
    struct setup setup;
    struct error error;
    if (!read_unsaved(NULL, &setup, &error)) {
        if (error.kind)
            screen_say(screen, ROLE_ERROR, "%s", error.text);
        return;
    }
    char offer[sizeof screen->notice];
    snprintf(offer, sizeof offer,
             "Last time's unsaved selection has %zu event%s: press u to restore it.%s%s",
             setup.selection.count, text_plural(setup.selection.count), *screen->notice ? "\n" : "",
             screen->notice);
    memcpy(screen->notice, offer, sizeof offer);
    setup_free(&setup);
}

static size_t count_missing(const struct selection *selection)
{
    size_t missing = 0;
    for (size_t i = 0; i < selection->count; i++)
        missing += !selection->picks[i].event;
    return missing;
}

/* Takes the setup over. A process or command that is being watched stays the scope. */
static bool adopt(struct screen *screen, struct setup *setup, const char *name, struct error *error)
{
    struct monitor *monitor = screen->monitor;
    struct scope scope = monitor->scope;
    bool by_task = scope.kind == SCOPE_PROCESS || scope.kind == SCOPE_COMMAND;
    bool new_scope = !by_task && !screen->options.player &&
                     (!text_is(setup->cpus, monitor->setup.cpus) ||
                      !text_is(setup->cgroup, monitor->setup.cgroup));
    bool scope_works =
        !new_scope || scope_words_find(scope_words_of(setup), screen->options.remote,
                                       monitor->library->machine->sysroot, &scope, error);
    struct error keeping;
    bool kept = preset_dialogs_keep_unsaved(screen, &keeping);
    setup->interval_ms = setup->interval_ms ? setup->interval_ms : monitor->setup.interval_ms;
    setup_free(&monitor->setup);
    monitor->setup = *setup;
    if (new_scope && scope_works)
        monitor_set_scope(monitor, &scope);
    else
        monitor_apply(monitor);
    screen_mark_saved(screen, name);
    screen->restored = false;
    screen->notice[0] = '\0';
    size_t missing = count_missing(&monitor->setup.selection);
    if (!kept || !scope_works)
        screen_say(screen, ROLE_WARNING, "Opened, but %s%s.", kept ? error->text : keeping.text,
                   kept ? ", so the scope is unchanged" : "");
    else if (missing)
        screen_say(screen, ROLE_WARNING,
                   "%zu of its events %s not in any catalog here; saving keeps %s.", missing,
                   missing == 1 ? "is" : "are", missing == 1 ? "it" : "them");
    screen_go_to(screen, VIEW_LIVE);
    return true;
}

static bool restore(struct screen *screen, struct error *error)
{
    struct setup setup;
    if (!read_unsaved(screen->monitor->library, &setup, error))
        return false;
    bool swaps = screen->changed && selection_has_changed(screen);
    adopt(screen, &setup, "", error);
    screen->saved_setup[0] = '\0';
    screen->changed = true;
    screen->restored = !swaps;
    return true;
}

void preset_dialogs_restore_unsaved(struct screen *screen)
{
    struct error error;
    if (!restore(screen, &error))
        screen_say(screen, ROLE_WARNING, "%s", error.text);
}

static bool save_as(struct screen *screen, const char *name, struct error *error)
{
    if (!presets_save(name, &screen->monitor->setup, true, error))
        return false;
    if (screen->restored)
        forget_unsaved();
    screen->restored = false;
    screen_mark_saved(screen, name);
    screen_say(screen, ROLE_PICKED, "Saved preset %s. Start with it by: countertop -P '%s'", name,
               name);
    return true;
}

static bool confirm_replace(struct screen *screen, const struct dialog *dialog,
                            const struct choice *choice, struct error *error)
{
    if (!choice->subject.number)
        preset_dialogs_save(screen);
    return !choice->subject.number || save_as(screen, dialog->name, error);
}

static struct dialog *confirm(struct screen *screen, const char *verb, const char *name)
{
    struct dialog *dialog = dialog_open(screen, "%s %s?", verb, name);
    snprintf(dialog->name, sizeof dialog->name, "%s", name);
    dialog_add_choice(dialog, "No, keep it", "", (struct subject){0});
    dialog_add_choice(dialog, verb, "", (struct subject){.number = 1});
    return dialog;
}

static bool save_typed(struct screen *screen, const struct dialog *dialog,
                       const struct choice *choice, struct error *error)
{
    (void)choice;
    const char *name = dialog->field.text;
    if (!presets_exists(name) || text_is(name, screen->preset))
        return save_as(screen, name, error);
    confirm(screen, "Replace", name)->on_accept = confirm_replace;
    return true;
}

void preset_dialogs_save(struct screen *screen)
{
    size_t count = screen->monitor->setup.selection.count;
    struct dialog *dialog = dialog_open(screen, "Save preset");
    notes_add(&dialog->text, ROLE_DIM, NULL,
              "A name for %s %zu event%s, with the interval and the layout.",
              count == 1 ? "this" : "these", count, text_plural(count));
    dialog_add_field(dialog, strchr(screen->preset, '/') ? "" : screen->preset);
    dialog->on_accept = save_typed;
}

/* Without defining its metrics, which could replace those that are being watched. */
static bool read_choice(const struct choice *choice, struct setup *setup, struct error *error)
{
    return choice->subject.number == ORIGIN_UNSAVED
               ? read_unsaved(NULL, setup, error)
               : presets_open(choice->label, NULL, setup, error);
}

static bool open_choice(struct screen *screen, const struct dialog *dialog,
                        const struct choice *choice, struct error *error)
{
    (void)dialog;
    struct setup setup;
    if (choice->subject.number == ORIGIN_UNSAVED)
        return restore(screen, error);
    return presets_open(choice->label, screen->monitor->library, &setup, error) &&
           adopt(screen, &setup, choice->label, error);
}

static void preview(struct screen *screen, struct dialog *dialog, const struct choice *choice)
{
    struct setup setup;
    struct error error;
    if (!read_choice(choice, &setup, &error)) {
        notes_add(&dialog->preview, ROLE_ERROR, NULL, "%s", error.text);
        return;
    }
    (void)screen;
    if (*setup.description)
        notes_add(&dialog->preview, ROLE_TEXT, NULL, "%s", setup.description);
    char names[2048] = "";
    for (size_t i = 0; i < setup.selection.count; i++) {
        const char *name = pick_label(&setup.selection.picks[i]);
        const char *slash = strrchr(name, '/');
        text_append(names, sizeof names, "%s%s", i ? ", " : "",
                    slash && slash[1] ? slash + 1 : name);
    }
    notes_add(&dialog->preview, ROLE_DIM, NULL, "%s", names);
    setup_free(&setup);
}

/* Says whether a preset would work on this machine. */
static void assess(const struct screen *screen, struct choice *choice)
{
    struct setup setup;
    struct error error;
    free(choice->remark);
    choice->role = ROLE_ERROR;
    if (!read_choice(choice, &setup, &error)) {
        choice->remark = text_copy("cannot be read");
        return;
    }
    selection_bind(&setup.selection, screen->monitor->library);
    size_t count = setup.selection.count;
    size_t countable = 0;
    for (size_t i = 0; i < count; i++) {
        struct event *event = setup.selection.picks[i].event;
        countable += event ? !plan_check(event, &screen->monitor->scope)
                           : text_starts_with(setup.selection.picks[i].name, "user/");
    }
    struct plan plan = plan_make(&setup.selection);
    char verdict[64] = "not for this machine";
    if (countable)
        snprintf(verdict, sizeof verdict,
                 countable < count ? "only %zu count here"
                 : plan.fits       ? "fits here"
                 : setup.rotate    ? "rotates here"
                                   : "needs rotating",
                 countable);
    choice->role = !countable                                          ? ROLE_DIM
                   : countable == count && (plan.fits || setup.rotate) ? ROLE_PICKED
                                                                       : ROLE_WARNING;
    choice->remark =
        text_format("%3zu event%-1s  %-8s  %s", count, text_plural(count),
                    choice->subject.number == ORIGIN_BUILT_IN ? "built in" : "", verdict);
    plan_free(&plan);
    setup_free(&setup);
}

static bool finish_managing(struct screen *screen, const struct dialog *dialog,
                            const struct choice *choice, struct error *error)
{
    const char *name = dialog->name;
    const char *typed = dialog->field.text;
    bool is_unsaved = dialog->subject.number == ORIGIN_UNSAVED;
    bool done = true;
    if (dialog->subject.index == ACTION_RENAME) {
        done = presets_rename(name, typed, error);
        if (done && text_is(screen->preset, name))
            snprintf(screen->preset, sizeof screen->preset, "%s", typed);
    } else if (dialog->subject.index == ACTION_DUPLICATE) {
        struct setup setup = {0};
        done = (!presets_exists(typed) ||
                error_set(error, ERROR_FAILED, "preset '%s' exists", typed)) &&
               (is_unsaved ? read_unsaved(NULL, &setup, error)
                           : presets_open(name, NULL, &setup, error)) &&
               presets_save(typed, &setup, false, error);
        setup_free(&setup);
    } else if (choice->subject.number && is_unsaved) {
        forget_unsaved();
    } else if (choice->subject.number) {
        done = presets_delete(name, error);
        if (done && text_is(screen->preset, name)) {
            screen->preset[0] = screen->saved_setup[0] = '\0';
            screen->changed = true;
        }
    }
    if (done)
        preset_dialogs_manage(screen);
    return done;
}

static bool manage(struct screen *screen, const struct choice *choice, enum action action,
                   struct error *error)
{
    int origin = choice->subject.number;
    if ((origin == ORIGIN_BUILT_IN && action != ACTION_DUPLICATE) ||
        (origin == ORIGIN_UNSAVED && action == ACTION_RENAME))
        return error_set(error, ERROR_USAGE,
                         "That one cannot be changed, but d makes a copy that can.");
    struct dialog *dialog =
        action == ACTION_REMOVE
            ? confirm(screen, "Delete", choice->label)
            : dialog_open(screen, "%s %s to", action == ACTION_RENAME ? "Rename" : "Copy",
                          choice->label);
    if (action != ACTION_REMOVE)
        dialog_add_field(dialog, origin == ORIGIN_UNSAVED ? "" : choice->label);
    snprintf(dialog->name, sizeof dialog->name, "%s", choice->label);
    dialog->subject = (struct subject){.index = action, .number = origin};
    dialog->on_accept = finish_managing;
    return true;
}

/* The user's own first, then those that are of some use here. */
static int compare_choices(const void *left, const void *right)
{
    const struct choice *choices[] = {left, right};
    int ranks[2];
    for (size_t i = 0; i < 2; i++)
        ranks[i] = choices[i]->subject.number != ORIGIN_BUILT_IN ? 0
                   : choices[i]->role != ROLE_DIM                ? 1
                                                                 : 2;
    return ranks[0] != ranks[1] ? ranks[0] - ranks[1]
                                : strverscmp(choices[0]->label, choices[1]->label);
}

void preset_dialogs_manage(struct screen *screen)
{
    struct dialog *dialog = dialog_open(screen, "Presets");
    struct named_files presets = presets_list();
    for (size_t i = 0; i < presets.count; i++)
        dialog_add_choice(
            dialog, presets.items[i].name, "",
            (struct subject){.number = presets.items[i].built_in ? ORIGIN_BUILT_IN : ORIGIN_SAVED});
    named_files_free(&presets);
    struct error error;
    char *unsaved = presets_unsaved_path(&error);
    if (unsaved && file_exists(unsaved))
        dialog_add_choice(dialog, UNSAVED_LABEL, "", (struct subject){.number = ORIGIN_UNSAVED});
    free(unsaved);
    if (!dialog->choice_count) {
        notes_add(&dialog->text, ROLE_DIM, NULL,
                  "There are none yet. s saves the selection as one.");
        return;
    }
    for (size_t i = 0; i < dialog->choice_count; i++)
        assess(screen, &dialog->choices[i]);
    qsort(dialog->choices, dialog->choice_count, sizeof *dialog->choices, compare_choices);
    dialog->context = CONTEXT_PRESETS;
    dialog->preview_height = PREVIEW_ROWS;
    dialog->on_accept = open_choice;
    dialog->on_move = preview;
    dialog->on_action = manage;
    preview(screen, dialog, &dialog->choices[0]);
}
