/* Runs programs on a device model, from a sandbox_test. */
#ifndef TESTS_DEVICES_SUPPORT_DEVICE_H
#define TESTS_DEVICES_SUPPORT_DEVICE_H

#include "tests/support/run.h"

#define ON_DEVICE(device, ...) RUN(device_runner(device), device, "countertop", __VA_ARGS__)

/* The path of tests/devices/run, set up to keep the device's files in the sandbox's folder DEVICE.
 * Writing DEVICE/faults/NAME there turns a fault on. */
const char *device_runner(const char *device);
void device_fault(const char *device, const char *name, const char *text);

#endif
