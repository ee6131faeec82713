// Runs a tool of the `command` backend once, in a fresh process, and reads what it printed.
#pragma once

#include "execute/device_slot.h"
#include "store/kernels.h"

typedef struct {
    double ns;
    const char *kernel_name; // what it says that it launched, or NULL
} ToolReading;

// A failure of the tool is a case's error.
bool tool_run(const DeviceSlot *slot, const Kernel *kernel, ToolReading *reading, GError **error);
