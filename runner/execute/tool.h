// Runs a tool of the `command` backend once, in a fresh process, and reads what it printed.
#pragma once

#include "execute/device_slot.h"
#include "store/kernels.h"

typedef struct {
    double ns;
    const char *kernel_name; // what it says that it launched, or NULL
    const char *files;       // for tool_files
} ToolReading;

// A failure of the tool is a case's error.
bool tool_run(const DeviceSlot *slot, const Kernel *kernel, ToolReading *reading, GError **error);

// Runs it once more, watched, and gives the files that it ran, loaded and read, interned, with a
// newline after each. Watching breaks some tools, so a failure only makes the list shorter, or
// NULL.
const char *tool_files(const DeviceSlot *slot, const Kernel *kernel);
