// Finds devices. Each kind is asked in a process of its own, so a broken runtime harms no other.
#pragma once

#include "base/child.h"
#include "device/registry.h"
#include "model/device_facts.h"
#include "model/settings.h"

// An array of DeviceFacts. `worker`, if given, receives the process, which has the runtime loaded.
GPtrArray *probe_kind(const char *kind, Child **worker, GError **error);

// Whether the machine has such a card and the program its binding. `auto` then refuses the cpu.
bool gpu_is_expected(const DeviceKind *kind);
// The devices that --device names: auto, KIND, or KIND:INDEX,INDEX... They are all of one model.
// With --arch it is one that need not be here.
GPtrArray *choose_devices(const Settings *settings, Child **worker, GError **error);
