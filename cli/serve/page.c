#include "cli/serve/page.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/serve/base_units.h"

struct family {
    const char *stem;
    bool is_counter;
    const char *help;
};

static const struct family OF_KIND[] = {
    [EVENT_COUNT] = {"count", true, "What an event has counted."},
    [EVENT_ACTIVITY] = {"busy_seconds", true, "Busy time; its rate is the busy share."},
    [EVENT_LEVEL] = {"level", false, "A level at the latest sample."},
    [EVENT_METRIC] = {"metric", false, "A formula's value over the latest interval."},
};
static const struct family MEASURED = {"measured_seconds", true,
                                       "The time that an event's total stands for."};
static const struct family COVERAGE = {
    "coverage_ratio", false,
    "The share of the latest interval that was measured; below 1 the value is an estimate."};
static const struct family EVENT_INFO = {"event_info", false, "How an event is counted."};
static const struct family INFO = {"info", false, "The version, and whose activity is counted."};
static const struct family MISSED = {"missed_samples", true,
                                     "Samples that were late and merged with the next."};

/* The lines of one name, which have to stand together. */
struct block {
    char name[80];
    FILE *lines;
    char *text;
    size_t size;
    struct block *next;
};

/* Starts a line, up to the labels. */
static FILE *begin_line(struct block **blocks, const struct family *family,
                        const struct base_unit *unit)
{
    char name[sizeof(*blocks)->name] = "";
    text_append(name, sizeof name, "countertop_%s", family->stem);
    if (unit && unit->name)
        text_append(name, sizeof name, "_%s%s", unit->name, unit->per_second ? "_per_second" : "");
    text_append(name, sizeof name, "%s", family->is_counter ? "_total" : "");
    while (*blocks && !text_is((*blocks)->name, name))
        blocks = &(*blocks)->next;
    if (!*blocks) {
        struct block *block = *blocks = memory_new(1, sizeof *block);
        text_append(block->name, sizeof block->name, "%s", name);
        block->lines = memory_check(open_memstream(&block->text, &block->size));
        fprintf(block->lines, "# HELP %s %s\n# TYPE %s %s\n", name, family->help, name,
                family->is_counter ? "counter" : "gauge");
    }
    fputs(name, (*blocks)->lines);
    return (*blocks)->lines;
}

/* `before` is the brace or the comma. One byte that is not UTF-8 would fail the whole scrape. */
static void write_label(FILE *out, char before, const char *name, const char *value)
{
    char *clean = text_clean(text_copy(value));
    fprintf(out, "%c%s=\"", before, name);
    for (const char *letter = clean; *letter; letter++) {
        if (*letter == '"' || *letter == '\\')
            fputc('\\', out);
        fputc(*letter, out);
    }
    fputc('"', out);
    free(clean);
}

/* Prometheus keeps the label `instance` for the machine. */
static void end_line(FILE *out, const struct ledger_row *row, const struct account *account,
                     const char *unit, double number)
{
    write_label(out, '{', "event", row->pick->name);
    if (*account->instance)
        write_label(out, ',', "part", account->instance);
    if (*unit)
        write_label(out, ',', "unit", unit);
    fprintf(out, "} %.15g\n", number);
}

static void write_account(struct block **blocks, const struct ledger_row *row,
                          const struct account *account)
{
    const struct event *event = row->pick->event;
    const char *unit = event->kind == EVENT_ACTIVITY ? "" : event->unit;
    struct base_unit base = base_units_find(unit);
    double number = ledger_has_total(row) ? account->total : account->latest.shown;
    end_line(begin_line(blocks, &OF_KIND[event->kind], &base), row, account, base.name ? "" : unit,
             number * base.factor);
    if (ledger_has_total(row))
        end_line(begin_line(blocks, &MEASURED, NULL), row, account, "", account->seconds);
    end_line(begin_line(blocks, &COVERAGE, NULL), row, account, "", account->latest.coverage);
}

static void write_row(struct block **blocks, const struct ledger_row *row)
{
    bool any = false;
    for (size_t i = 0; i < row->count; i++) {
        if (ledger_is_known(row, &row->accounts[i])) {
            write_account(blocks, row, &row->accounts[i]);
            any = true;
        }
    }
    if (!any)
        return;
    FILE *out = begin_line(blocks, &EVENT_INFO, NULL);
    write_label(out, '{', "event", row->pick->name);
    write_label(out, ',', "label", pick_label(row->pick));
    write_label(out, ',', "system_wide", row->system_wide ? "true" : "false");
    write_label(out, ',', "user_only", row->user_only ? "true" : "false");
    fputs("} 1\n", out);
}

char *page_make(const struct ledger *ledger)
{
    struct block *blocks = NULL;
    FILE *out = begin_line(&blocks, &INFO, NULL);
    write_label(out, '{', "scope", ledger->scope);
    write_label(out, ',', "version", PACKAGE_VERSION);
    fputs("} 1\n", out);
    fprintf(begin_line(&blocks, &MISSED, NULL), " %" PRIu64 "\n", ledger->missed);
    for (size_t i = 0; i < ledger->count; i++)
        write_row(&blocks, &ledger->rows[i]);

    char *page = NULL;
    size_t size;
    out = memory_check(open_memstream(&page, &size));
    for (struct block *next; blocks; blocks = next) {
        next = blocks->next;
        fclose(blocks->lines);
        fputs(memory_check(blocks->text), out);
        free(blocks->text);
        free(blocks);
    }
    fclose(out);
    return memory_check(page);
}
