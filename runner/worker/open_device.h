// The worker's hold on its device: the open binding, its launcher, and the harness's own kernels.
//
// There is one for the worker's life. Attach its binding, start its launcher, and then call
// device_load_support.
#pragma once

#include "base/json.h"
#include "launch/launcher.h"
#include "model/case_error.h"

typedef enum {
    SUPPORT_EMPTY,
    SUPPORT_SET,
    SUPPORT_COPY,
    SUPPORT_FILL,
    SUPPORT_CHECKSUM,
    SUPPORT_SET_GUARDS,
    SUPPORT_CHECK_GUARDS,
    SUPPORT_ADD_UP,
    SUPPORT_COUNT_EXPONENTS,
    SUPPORT_COMPARE,
    SUPPORT_FIND_POISON,
    SUPPORT_CLEAR_UNWRITTEN,
    SUPPORT_PICK,
    SUPPORT_COUNT,
} SupportKernel;

// Their functions in kernels/support.c.
extern const char *const SUPPORT_NAMES[SUPPORT_COUNT];

typedef struct {
    const DeviceOps *ops;
    DeviceInfo info;
    int index;
    const char *binding_path; // NULL on a cpu
    const char *support_path;
    DeviceFunction support[SUPPORT_COUNT];
    Launcher launcher;
} OpenDevice;

// These turn a binding's and a launcher's answers into ours. After any error but a case's own, the
// device's state is unknown and the worker is replaced.
bool device_ok(DeviceError failure, GError **error);
bool fault_ok(Fault fault, GError **error);

bool device_load_support(OpenDevice *device, const char *path, GError **error);

// Fails the case as inapplicable when the device has no room. With `shared`, other processes can
// map the memory.
bool device_allocate(OpenDevice *device, size_t bytes, void **memory, SharedMemory *shared,
                     GError **error);

// A launch of one of the harness's kernels, with threads for `elements` items of work.
bool device_enqueue(OpenDevice *device, SupportKernel kernel, guint64 elements, Arguments arguments,
                    GError **error);
bool device_set_bytes(OpenDevice *device, void *data, size_t bytes, unsigned byte, GError **error);
