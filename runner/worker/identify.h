// Completes what a binding says of a device with what the operating system knows.
#pragma once

#include "device/device.h"
#include "model/device_facts.h"

DeviceFacts identify_device(const char *kind, int index, const DeviceInfo *info);
