// Loaded code, kept for as long as cases go on using it.
#pragma once

#include "worker/open_device.h"

// On a cpu, two loads of the same code can differ in speed by several percent. Timing rotates
// among this many, so that no single placement decides.
enum { CPU_COPIES = 8 };

typedef struct Modules Modules;

Modules *modules_new(OpenDevice *device);

// A file, or with `bytes` a part of it.
typedef struct {
    const char *path;
    size_t offset, bytes;
} CodePlace;

// One loaded copy of the code.
bool modules_load(Modules *modules, CodePlace code, int copy, void **module, GError **error);

// Unloads what was used longest ago. Call it only when nothing loaded here is in use.
bool modules_trim(Modules *modules, GError **error);
