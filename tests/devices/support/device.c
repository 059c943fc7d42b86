#include "tests/devices/support/device.h"

#include <stdlib.h>

#include "tests/support/sandbox.h"

const char *device_runner(const char *device)
{
    setenv("MODEL_ROOT", sandbox_path(device), 1);
    setenv("MODEL_BUILD", testing_built("."), 1);
    return testing_source("tests/devices/run");
}

void device_fault(const char *device, const char *name, const char *text)
{
    sandbox_write(testing_format("%s/faults/%s", device, name), text);
}
