/* What the parts of the frame share. */
#ifndef TESTS_DEVICES_FRAME_H
#define TESTS_DEVICES_FRAME_H

#include <limits.h>

#include "tests/devices/model.h"

#define RENDER_NODE "/dev/dri/renderD128"
enum { RENDER_MAJOR = 226, RENDER_MINOR = 128 };

/* The path that stands for `path`, which is itself unless the model hides it. */
const char *tree_redirect(const char *path, char buffer[PATH_MAX]);
/* Makes the frame's files. False if another process of this run has done so. */
bool tree_populate(const struct model_platform *platform);
bool tree_is_render_node(uint64_t device, uint64_t inode);

void load_start(void);

/* These follow the C library: -1 and errno on failure. */
int files_opened(const char *path, int fd, int flags);
struct model_file *files_find(int fd);
int files_ioctl(struct model_file *file, uint32_t request, void *argument);
ssize_t files_read(struct model_file *file, void *buffer, size_t size);
int files_map(struct model_file *file, uint64_t offset, size_t size, int protection);
void files_close(struct model_file *file);

#endif
