#include "cli/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "core/units.h"

enum { UNIT_SIZE = 48, INSTANCE_WIDTH = 10, COUNT_WIDTH = 18, VALUE_WIDTH = 7 };

/* Names and units are escaped once, as they are the same in every frame. */
struct column {
    char *name, *unit;
};

struct values_writer {
    FILE *out;
    enum output_format format;
    const struct monitor *monitor;
    struct column *columns;
    size_t column_count;
    int name_width;
    size_t written; /* in this frame */
};

/* One event, or one of its instances, in one frame. */
struct entry {
    const struct column *column;
    const struct series *series; /* NULL if this machine lacks the event */
    const char *instance;
    const struct value *value;
};

static char *escape(enum output_format format, const char *text)
{
    if (format == FORMAT_JSON) {
        json_t *string = json_string(text);
        char *escaped = json_dumps(string ? string : json_null(), JSON_ENCODE_ANY);
        json_decref(string);
        return memory_check(escaped);
    }
    if (format == FORMAT_TABLE)
        return text_copy(text);
    char *escaped = NULL;
    size_t size;
    FILE *memory = memory_check(open_memstream(&escaped, &size));
    output_csv_text(memory, text);
    fclose(memory);
    return memory_check(escaped);
}

struct values_writer *values_start(FILE *out, enum output_format format,
                                   const struct monitor *monitor)
{
    const struct selection *selection = &monitor->setup.selection;
    struct values_writer *writer = memory_new(1, sizeof *writer);
    *writer = (struct values_writer){out,
                                     format,
                                     monitor,
                                     memory_new(selection->count, sizeof *writer->columns),
                                     selection->count,
                                     (int)strlen("EVENT"),
                                     0};
    for (size_t i = 0; i < selection->count; i++) {
        const struct pick *pick = &selection->picks[i];
        char unit[UNIT_SIZE] = "";
        if (pick->event)
            event_shown_unit(pick->event, unit, sizeof unit);
        writer->columns[i] = (struct column){escape(format, pick->name), escape(format, unit)};
        int width = text_width(pick->name);
        writer->name_width = width > writer->name_width ? width : writer->name_width;
    }
    if (format == FORMAT_CSV)
        fputs("time,interval,name,instance,count,value,unit,coverage\n", out);
    return writer;
}

void values_free(struct values_writer *writer)
{
    for (size_t i = 0; i < writer->column_count; i++) {
        free(writer->columns[i].name);
        free(writer->columns[i].unit);
    }
    free(writer->columns);
    free(writer);
}

static bool is_measured(const struct value *value)
{
    return value->state == VALUE_MEASURED && isfinite(value->shown);
}

/* The numbers of CSV and JSON, with `none` for what was not measured. */
struct numbers {
    char count[24], shown[32], coverage[16];
};

static struct numbers format_numbers(const struct value *value, const char *none)
{
    struct numbers numbers;
    bool measured = is_measured(value);
    snprintf(numbers.count, sizeof numbers.count,
             measured && value->has_count ? "%.0s%" PRIu64 : "%s", none, value->count);
    snprintf(numbers.shown, sizeof numbers.shown, measured ? "%.0s%.12g" : "%s", none,
             value->shown);
    snprintf(numbers.coverage, sizeof numbers.coverage, measured ? "%.0s%.4g" : "%s", none,
             value->coverage);
    return numbers;
}

static void write_json(struct values_writer *writer, const struct entry *entry)
{
    struct numbers numbers = format_numbers(entry->value, "null");
    char *instance = entry->instance ? escape(FORMAT_JSON, entry->instance) : NULL;
    const struct verdict *verdict = entry->series ? &entry->series->verdict : NULL;
    fprintf(
        writer->out,
        "%s{\"name\":%s,\"instance\":%s,\"count\":%s,\"value\":%s,\"unit\":%s,\"coverage\":%s%s%s}",
        writer->written ? "," : "", entry->column->name, instance ? instance : "null",
        numbers.count, numbers.shown, entry->column->unit, numbers.coverage,
        verdict && verdict->user_only ? ",\"user_only\":true" : "",
        verdict && verdict->system_wide ? ",\"system_wide\":true" : "");
    free(instance);
}

static void write_csv(struct values_writer *writer, const struct entry *entry)
{
    struct numbers numbers = format_numbers(entry->value, "");
    fprintf(writer->out, "%.6f,%.6f,%s,", writer->monitor->time, writer->monitor->interval,
            entry->column->name);
    output_csv_text(writer->out, entry->instance ? entry->instance : "");
    fprintf(writer->out, ",%s,%s,%s,%s\n", numbers.count, numbers.shown, entry->column->unit,
            numbers.coverage);
}

static void write_table_cells(const struct values_writer *writer, const char *time,
                              const char *name, const char *instance, const char *count)
{
    fprintf(writer->out, "%9s  %s%*s  %-*s%*s  ", time, name, writer->name_width - text_width(name),
            "", writer->monitor->setup.per_cpu ? INSTANCE_WIDTH : 0, instance, COUNT_WIDTH, count);
}

/* The exact number for plain occurrences; else the amount in the event's unit. */
static void format_count(const struct entry *entry, char *text, size_t size)
{
    const struct event *event = entry->series->event;
    text[0] = '\0';
    if (!entry->value->has_count || event->kind != EVENT_COUNT)
        return;
    if (event->scale == 1 && !*event->unit) {
        snprintf(text, size, "%" PRIu64, entry->value->count);
        return;
    }
    struct quantity amount = units_format((double)entry->value->count * event->scale, event->unit);
    snprintf(text, size, "%s %s", amount.number, amount.unit);
}

static void write_table(struct values_writer *writer, const struct entry *entry)
{
    char time[32];
    char count[80] = "";
    const struct value *value = entry->value;
    snprintf(time, sizeof time, "%.3f", writer->monitor->time);
    if (entry->series && is_measured(value))
        format_count(entry, count, sizeof count);
    write_table_cells(writer, time, entry->column->name, entry->instance ? entry->instance : "",
                      count);
    if (!entry->series || !is_measured(value)) {
        bool refused = !entry->series || entry->series->verdict.refused;
        fprintf(writer->out, "<%s>\n", refused ? "not counted" : value_state_name(value->state));
        return;
    }
    struct quantity shown = units_format(value->shown, entry->column->unit);
    fprintf(writer->out, "%*s%s%s", VALUE_WIDTH, shown.number, *shown.unit ? " " : "", shown.unit);
    if (value->coverage < 1)
        fprintf(writer->out, "  (estimate from %.3g%% of the time)",
                fmin(value->coverage * 100, 99.9));
    fprintf(writer->out, "%s%s\n", entry->series->verdict.user_only ? "  (user only)" : "",
            entry->series->verdict.system_wide ? "  (system-wide)" : "");
}

static void write_entry(struct values_writer *writer, const struct entry *entry)
{
    static void (*const write[])(struct values_writer *, const struct entry *) = {
        [FORMAT_TABLE] = write_table, [FORMAT_CSV] = write_csv, [FORMAT_JSON] = write_json};
    write[writer->format](writer, entry);
    writer->written++;
}

void values_write(struct values_writer *writer)
{
    const struct monitor *monitor = writer->monitor;
    if (writer->format == FORMAT_JSON)
        fprintf(writer->out, "{\"time\":%.6f,\"interval\":%.6f,\"missed\":%" PRIu64 ",\"values\":[",
                monitor->time, monitor->interval, monitor->missed);
    /* Not sooner, or it would come before the output of a command. */
    if (writer->format == FORMAT_TABLE && monitor->frame_count == 1) {
        write_table_cells(writer, "TIME", "EVENT", monitor->setup.per_cpu ? "INSTANCE" : "",
                          "COUNT");
        fprintf(writer->out, "%*s\n", VALUE_WIDTH, "VALUE");
    } else if (writer->format == FORMAT_TABLE && writer->written > 1) {
        fputc('\n', writer->out);
    }
    writer->written = 0;
    for (size_t i = 0; i < writer->column_count; i++) {
        const struct series *series = monitor->rows[i];
        const struct column *column = &writer->columns[i];
        size_t instances = series && monitor->setup.per_cpu ? series->instance_count : 0;
        for (size_t j = 0; j < instances; j++)
            write_entry(writer, &(struct entry){column, series, series->instances[j].instance,
                                                &series->instances[j].live.value});
        const struct value none = {0};
        if (!instances)
            write_entry(writer, &(struct entry){column, series, NULL,
                                                series ? &series->whole.live.value : &none});
    }
    if (writer->format == FORMAT_JSON)
        fputs("]}\n", writer->out);
}
