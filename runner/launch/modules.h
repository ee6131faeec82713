// Loaded code, kept for as long as cases go on using it.
//
// Start a Modules as zeros, with its `ops`. What modules_find gives lasts until modules_trim.
#pragma once

#include "launch/fault.h"

// On a cpu, two loads of the same code can differ in speed by several percent. Timing rotates
// among this many, so that no single placement decides.
enum { CPU_COPIES = 8 };

typedef struct {
    const DeviceOps *ops;
    struct Module *latest;
} Modules;

// One loaded copy of a file, or with `bytes` of a part of it.
typedef struct {
    const char *path;
    size_t offset, bytes;
    unsigned copy;
} CodePlace;

Fault modules_find(Modules *modules, CodePlace code, const char *entry, DeviceFunction *function);

// Unloads what was used longest ago.
Fault modules_trim(Modules *modules);
