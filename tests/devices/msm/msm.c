/* The msm driver with no GPU bound. */
#include <errno.h>
#include <stdlib.h>

#include "tests/devices/model.h"

static struct gpu *create(const char *device, struct model_platform *platform)
{
    (void)device;
    *platform = (struct model_platform){"5000000.gpu", "/soc@0/gpu@5000000", "qcom,adreno", 1, 13};
    return malloc(1);
}

static long answer(struct model_file *file, uint32_t request, void *argument)
{
    (void)file, (void)request, (void)argument;
    return -ENXIO;
}

static int open_file(struct model_file *file, bool is_memory)
{
    static const struct model_operations operations = {.ioctl = answer};
    file->operations = &operations;
    return is_memory ? -EPERM : 0;
}

const struct model_driver model_driver = {.name = "msm", .create = create, .open = open_file};
