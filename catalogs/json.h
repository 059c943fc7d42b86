/* JSON documents, with the line of every value. */
#ifndef CATALOGS_JSON_H
#define CATALOGS_JSON_H

#include <jansson.h>
#include <stdint.h>

#include "catalogs/document.h"

struct json {
    const struct document *document; /* must outlive this */
    json_t *root;
    /* Built when a line is first asked for. */
    struct json_place *places;
    size_t place_count, place_capacity;
};

/* Errors are "FILE:LINE: cause". Of a key that is repeated, the last value counts. */
bool json_parse(struct json *json, const struct document *document, struct error *error);
/* Refuses a repeated key. */
bool json_parse_strictly(struct json *json, const struct document *document, struct error *error);
void json_close(struct json *json);

/* The line on which a value starts. jansson has one true, one false and one null for all, so for
 * those ask about what holds them. */
unsigned json_line(struct json *json, const json_t *value);

/* A member that is a string; else NULL. */
const char *json_text(const json_t *object, const char *key);
/* A number, or a string that holds one, in decimal or hex. False for anything else, and for NULL.
 */
bool json_to_u64(const json_t *value, uint64_t *number);
bool json_to_double(const json_t *value, double *number);

#endif
