// Loads and launches code on the attached device, as requests tell it to. The worker has one, and
// so has each side's process.
//
// Call launcher_start once. What launcher_do makes belongs to the launcher, until TASK_CLEAR.
#pragma once

#include "launch/modules.h"
#include "launch/request.h"

typedef struct {
    const DeviceOps *ops;
    DeviceInfo device;
    Modules modules;
    Modules support; // never trimmed
    struct Possession *latest;
} Launcher;

void launcher_start(Launcher *launcher, const DeviceOps *ops, const DeviceInfo *device);
Fault launcher_do(Launcher *launcher, const Request *request, Reply *reply);
