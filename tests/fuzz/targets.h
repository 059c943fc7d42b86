/* The parsers as functions of bytes. They work in the current folder, and abort on a fault. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>

struct input {
    const char *bytes; /* with a NUL after them */
    size_t size;
};

struct target {
    const char *name; /* also that of its folders in seeds/ and findings/ */
    /* Whether the parser accepted the input. */
    bool (*run)(struct input input);
};

/* Ended by a NULL name. */
extern const struct target targets[];

bool target_catalog(struct input input);
bool target_pasted(struct input input);
bool target_names(struct input input);
bool target_formula(struct input input);
bool target_preset(struct input input);
bool target_look(struct input input);
bool target_recording(struct input input);
bool target_remote(struct input input);

#endif
