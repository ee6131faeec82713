// Finds devices. Each kind is asked in a process of its own, so a broken runtime harms no other.
#pragma once

#include "base/child.h"
#include "device/registry.h"
#include "model/device_facts.h"

// An array of DeviceFacts. `worker`, if given, receives the process, which has the runtime loaded.
GPtrArray *probe_kind(const char *kind, Child **worker, GError **error);

// Whether the machine has such a card and the program its binding. `auto` then refuses the cpu.
bool gpu_is_expected(const DeviceKind *kind);
// The devices that --device names: auto, KIND, or KIND:INDEX,INDEX... They are all of one model.
GPtrArray *probe_devices(const char *option, Child **worker, GError **error);

// A device that need not be here, from --arch and, if it is given, --device.
bool describe_absent_device(const char *option, const char *arch, DeviceFacts *device,
                            GError **error);
