/* Not written yet: it finds nothing. */
#include "backends/mali/mali.h"

#include <stdlib.h>

static struct driver *probe(const struct machine *machine, struct library *library)
{
    (void)machine, (void)library;
    return memory_new(1, 1);
}

static void release(struct driver *driver)
{
    free(driver);
}

const struct backend mali_backend = {.name = "mali", .probe = probe, .release = release};
