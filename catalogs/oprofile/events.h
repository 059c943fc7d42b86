/* The lines of the `events` file, parsed. */
#ifndef CATALOGS_OPROFILE_EVENTS_H
#define CATALOGS_OPROFILE_EVENTS_H

#include "catalogs/oprofile/lines.h"

struct oprofile_event {
    const struct oprofile_line *line;
    const char *name; /* without _GRPn */
    const char *description;
    uint64_t number; /* the code; in a file of groups, only an id */
    uint64_t slots;  /* never 0 */
    bool has_code;
    uint64_t code;      /* in a file of groups, the raw code, once it has been found */
    char *masks;        /* a list of names; may be NULL */
    const char *filter; /* may be NULL */
    const char *ext;    /* what counts it, if not a counter; may be NULL */
    unsigned group;     /* 0 if it is in none */
    const char *group_name, *group_title; /* NULL where the file does not give them */
};

struct oprofile_events {
    struct oprofile_event *items;
    size_t count;
    bool grouped;
    bool asks_cpuid;      /* the number of counters is left to the processor */
    unsigned slots_named; /* the highest counter named, plus one */
    const char *heading;  /* the first line, if it is a comment; else "" */
};

struct oprofile_events oprofile_events_read(struct oprofile_reader *reader,
                                            const struct document *document);

#endif
