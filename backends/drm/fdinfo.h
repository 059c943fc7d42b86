/* What the kernel says about one open DRM file, as its drm-usage-stats document has it. */
#ifndef BACKENDS_DRM_FDINFO_H
#define BACKENDS_DRM_FDINFO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { DRM_MOST_ENTRIES = 96, DRM_NAME_SIZE = 48 };

enum drm_key {
    DRM_BUSY_NS,
    DRM_BUSY_CYCLES,
    DRM_ALL_CYCLES,
    DRM_CAPACITY,
    /* Memory, in bytes, from here on. */
    DRM_TOTAL,
    DRM_RESIDENT,
    DRM_SHARED,
    DRM_ACTIVE,
    DRM_PURGEABLE,
};

struct drm_fdinfo {
    bool has_id; /* without one, the driver keeps no statistics */
    uint64_t id;
    struct drm_entry {
        enum drm_key key;
        char name[DRM_NAME_SIZE]; /* of the engine or the region of memory */
        uint64_t value;
    } entries[DRM_MOST_ENTRIES];
    size_t count;
};

/* False if the file has gone. Lines that are not understood are passed over. */
bool drm_fdinfo_read(struct drm_fdinfo *info, const char *sysroot, pid_t pid, int fd);
bool drm_fdinfo_get(const struct drm_fdinfo *info, enum drm_key key, const char *name,
                    uint64_t *value);
/* Whether an entry says that an engine's busy share can be worked out. */
bool drm_fdinfo_is_engine(const struct drm_entry *entry);

#endif
