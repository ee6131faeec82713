// A kernel bound to the problem's buffers: everything that one sample enqueues, prepared.
#pragma once

#include "worker/library.h"
#include "worker/modules.h"

typedef struct {
    guint restore_count, launch_count, copy_count;
    DeviceLaunch *restores; // untimed
    DeviceLaunch *launches; // `launch_count` for each copy of the code
    Library *library;       // in place of the launches
} Instance;

// Fails the case as inapplicable if the device cannot launch it.
Instance *instance_new(Buffers *buffers, Modules *modules, const char *code_path,
                       const LaunchRecord *record, guint copy_count, GError **error);
void instance_free(Instance *instance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Instance, instance_free)

DeviceError instance_restore(const Instance *instance, const DeviceOps *ops);
DeviceError instance_launch(const Instance *instance, const DeviceOps *ops, guint copy);
