/* The program's own JSON files, each with a version, and errors that name the line. */
#ifndef CORE_JSON_FILE_H
#define CORE_JSON_FILE_H

#include <jansson.h>
#include <stdbool.h>

#include "core/error.h"

struct json_file {
    const char *path; /* the caller's */
    char *text;
    json_t *root; /* an object */
};

/* Refuses a file newer than `newest_version`. `what` names the format: "preset". */
bool json_file_open(struct json_file *file, const char *path, const char *what, int newest_version,
                    struct error *error);
void json_file_close(struct json_file *file);
/* Sets "PATH:LINE: cause" for the line on which `value` starts. Always false. */
bool json_file_fail(const struct json_file *file, const json_t *value, struct error *error,
                    const char *format, ...) PRINTF_LIKE(4, 5);
bool json_file_save(const char *path, const json_t *root, struct error *error);

/* The line of `text` on which `value` starts, given the `root` parsed from it. Takes linear time.
 */
unsigned json_file_line(const char *text, const json_t *root, const json_t *value);

#endif
