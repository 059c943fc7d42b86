/* Prints how panfrost answers a series of requests, so that its model can be compared with it. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tests/devices/mali/panfrost_drm.h"

enum { UNTOUCHED = 0xa5 };

static void ask(const char *what, int fd, unsigned long request, void *argument)
{
    printf("%s: %s\n", what, strerror(ioctl(fd, request, argument) == 0 ? 0 : errno));
}

static void get(int fd, uint32_t param, uint32_t pad)
{
    struct drm_panfrost_get_param request = {param, pad, 0};
    ask("get", fd, DRM_IOCTL_PANFROST_GET_PARAM, &request);
    printf("parameter %u with pad %u is %#llx\n", param, pad, (unsigned long long)request.value);
}

static void enable(const char *what, int fd, uint32_t on, uint32_t set)
{
    ask(what, fd, DRM_IOCTL_PANFROST_PERFCNT_ENABLE,
        &(struct drm_panfrost_perfcnt_enable){on, set});
}

static void dump(const char *what, int fd)
{
    unsigned char buffer[8192];
    memset(buffer, UNTOUCHED, sizeof buffer);
    ask(what, fd, DRM_IOCTL_PANFROST_PERFCNT_DUMP,
        &(struct drm_panfrost_perfcnt_dump){(uintptr_t)buffer});
    size_t size = sizeof buffer;
    while (size && buffer[size - 1] == UNTOUCHED)
        size--;
    printf("it wrote %zu bytes\n", size);
}

int main(void)
{
    int first = open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC);
    int second = open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC);
    const uint32_t params[] = {0, 2, 3, 4, 8, 11, 40, 41};
    for (size_t i = 0; i < sizeof params / sizeof *params; i++)
        get(first, params[i], 0);
    get(first, 0, 1);
    dump("dump before enabling", first);
    enable("disable before enabling", first, 0, 0);
    enable("enable the second set", first, 1, 1);
    enable("enable", first, 1, 0);
    enable("enable again", first, 1, 0);
    enable("enable by another", second, 1, 0);
    enable("disable by another", second, 0, 0);
    dump("dump by another", second);
    dump("dump", first);
    ask("dump to nowhere", first, DRM_IOCTL_PANFROST_PERFCNT_DUMP,
        &(struct drm_panfrost_perfcnt_dump){0});
    enable("disable", first, 0, 0);
    dump("dump after disabling", first);
    enable("enable by the other", second, 1, 0);
    close(second);
    enable("enable after the other has closed", first, 1, 0);
    return close(first) != 0;
}
