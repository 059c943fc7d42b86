#include "catalogs/oprofile/lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "catalogs/imports.h"

#define BLANKS " \t"

struct gathering {
    struct oprofile_reader *reader;
    const char *kind;
    struct imports imports;
    struct oprofile_lines lines;
};

bool oprofile_warn(struct oprofile_reader *reader, const struct oprofile_line *line,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = text_format_list(format, arguments);
    va_end(arguments);
    catalog_warn(reader->catalog, line->file, line->number, "%s", message);
    free(message);
    return false;
}

char *oprofile_next_word(char **text)
{
    char *word = *text;
    char *end = word + strcspn(word, BLANKS);
    *text = end + strspn(end, BLANKS);
    *end = '\0';
    return word;
}

bool oprofile_take_fields(struct oprofile_reader *reader, const struct oprofile_line *line,
                          char **text, const char *const *keys, size_t count, char **values)
{
    while (**text && **text != ':') {
        char *value = oprofile_next_word(text);
        const char *key = strsep(&value, ":");
        size_t i = 0;
        while (i < count && text_compare_folded(keys[i], key) != 0)
            i++;
        if (!value)
            return oprofile_warn(reader, line, "'%.80s' is not KEY:VALUE; line skipped", key);
        if (i == count || values[i])
            return oprofile_warn(reader, line, "%s key '%.80s'; line skipped",
                                 i == count ? "unknown" : "repeated", key);
        values[i] = value;
    }
    return true;
}

bool oprofile_hex(const char *text, uint64_t *number)
{
    char prefixed[40];
    bool bare = text[0] != '0' || text_fold(text[1]) != 'x';
    int length = snprintf(prefixed, sizeof prefixed, "%s%s", bare ? "0x" : "", text);
    return length < (int)sizeof prefixed && text_to_u64(prefixed, number);
}

void oprofile_index_set(json_t *index, const char *key, size_t position)
{
    json_object_set_new_nocheck(index, key, json_integer((json_int_t)position));
}

bool oprofile_index_get(const json_t *index, const char *key, size_t *position)
{
    const json_t *found = json_object_get(index, key);
    *position = (size_t)json_integer_value(found);
    return found;
}

static void gather(struct gathering *gathering, const struct document *document);

static void include(struct gathering *gathering, const struct oprofile_line *line)
{
    char *name = text_format("%s/%s", text_trim(strchr(line->text, ':') + 1), gathering->kind);
    struct document document;
    struct error error = {0};
    enum import_result result = imports_enter(&gathering->imports, name, &document, &error);
    free(name);
    if (result == IMPORT_FAILED)
        oprofile_warn(gathering->reader, line, "%s", error.text);
    if (result == IMPORT_OPENED) {
        gather(gathering, &document);
        imports_leave(&gathering->imports, &document);
    }
}

static bool is_record(const char *text)
{
    return strstr(text, "event:") || strstr(text, "name:") ||
           (text[0] == '0' && text_fold(text[1]) == 'x');
}

/* Text above the first record and below the last came with the page that the file was copied from.
 * Between them, it is a bad entry. */
static void gather(struct gathering *gathering, const struct document *document)
{
    struct arena *scratch = &gathering->reader->scratch;
    struct oprofile_lines *lines = &gathering->lines;
    struct oprofile_line line = {.file = arena_copy(scratch, document->path)};
    bool begun = false;
    size_t end = lines->count;
    for (char *rest = arena_copy(scratch, document->text); rest;) {
        line.text = text_trim(strsep(&rest, "\n"));
        line.number++;
        line.cut_off = !rest;
        bool is_comment = line.text[0] == '#';
        bool is_include = text_starts_with(line.text, "include:");
        bool counts = is_include || (!is_comment && is_record(line.text));
        begun |= counts;
        if (is_include) {
            include(gathering, &line);
        } else if (is_comment || (begun && *line.text)) {
            lines->items = arena_append(scratch, lines->items, lines->count, sizeof line);
            lines->items[lines->count++] = line;
        }
        end = counts ? lines->count : end;
    }
    lines->count = end;
}

struct oprofile_lines oprofile_lines_read(struct oprofile_reader *reader,
                                          const struct document *document, const char *kind)
{
    enum { LEVELS_TO_ROOT = 2 }; /* a file is ROOT/ARCH/CPU/FILE */
    struct gathering gathering = {.reader = reader, .kind = kind};
    imports_start(&gathering.imports, document->path, LEVELS_TO_ROOT);
    gather(&gathering, document);
    imports_end(&gathering.imports);
    return gathering.lines;
}
