// The worker's hold on its device: the open binding, and the harness's own kernels on it.
#pragma once

#include "base/json.h"
#include "device/device.h"
#include "model/rows.h"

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
    SUPPORT_FLUSH,
    SUPPORT_GATE,
    SUPPORT_COUNT,
} SupportKernel;

typedef struct {
    const DeviceOps *ops;
    DeviceInfo info;
    DeviceFunction support[SUPPORT_COUNT];
    GRand *random;
} OpenDevice;

typedef struct {
    ElementType type;
    ArgumentValue value;
} Argument;

#define POINTER(address)                                                                           \
    {                                                                                              \
        TYPE_POINTER, {                                                                            \
            .pointer = (address)                                                                   \
        }                                                                                          \
    }
#define U64(number)                                                                                \
    {                                                                                              \
        TYPE_U64, {                                                                                \
            .u64 = (number)                                                                        \
        }                                                                                          \
    }
#define U32(number)                                                                                \
    {                                                                                              \
        TYPE_U32, {                                                                                \
            .u32 = (number)                                                                        \
        }                                                                                          \
    }
#define F64(number)                                                                                \
    {                                                                                              \
        TYPE_F64, {                                                                                \
            .f64 = (number)                                                                        \
        }                                                                                          \
    }
#define ARGUMENTS(...)                                                                             \
    (const Argument[]){__VA_ARGS__}, G_N_ELEMENTS(((const Argument[]){__VA_ARGS__}))

// Turns a binding's answer into ours. After such an error, unlike a CASE_ERROR, the device's state
// is unknown and the worker is replaced.
bool device_ok(DeviceError failure, GError **error);

bool device_find_support(OpenDevice *device, void *module, GError **error);

// Fails the case as inapplicable when the device has no room.
bool device_allocate(OpenDevice *device, size_t bytes, void **memory, GError **error);

// Fills in the arguments and lets the binding prepare. The launch must not move afterwards.
bool device_prepare(OpenDevice *device, DeviceLaunch *launch, const Argument *arguments,
                    size_t count, GError **error);

// A launch of one of the harness's kernels, with threads for `elements` items of work.
bool device_prepare_spread(OpenDevice *device, DeviceLaunch *launch, DeviceFunction function,
                           guint64 elements, const Argument *arguments, size_t count,
                           GError **error);
bool device_enqueue(OpenDevice *device, SupportKernel kernel, guint64 elements,
                    const Argument *arguments, size_t count, GError **error);
bool device_set_bytes(OpenDevice *device, void *data, size_t bytes, unsigned byte, GError **error);
