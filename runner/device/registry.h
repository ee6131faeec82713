// The kinds of device, and the loading of their modules. Only helper processes load one.
#pragma once

#include "base/base.h"
#include "device/device.h"

typedef struct {
    const char *name;
    const char *compiler_module; // NULL only for the cpu, which is built in
    const char *arch_prefix;
    const char *pci_vendor;
    const char *sdk; // what must be installed for `make` to build its modules
} DeviceKind;

// In the order that `auto` tries them, with the cpu last. Ends with a zeroed entry.
extern const DeviceKind DEVICE_KINDS[];

const DeviceKind *device_kind_named(const char *name);

// Fails, saying what to install, if the kind's modules were not built.
bool device_kind_is_built(const DeviceKind *kind, GError **error);

// Of the kind's binding. NULL for the cpu, which is built in.
const char *device_module_path(const DeviceKind *kind);

const DeviceOps *device_load(const DeviceKind *kind, GError **error);
const CompilerOps *compiler_load(const DeviceKind *kind, GError **error);
