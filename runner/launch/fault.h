// Why a step of launching failed. This folder is also compiled into a side's process, so it uses
// only libc and the device's binding, and has no GError.
#pragma once

#include "device/device.h"

typedef enum {
    FAULT_NONE,
    FAULT_OF_DEVICE, // its state is unknown from then on
    FAULT_INAPPLICABLE,
    FAULT_OF_BUILD,
    FAULT_TIMEOUT,
} FaultKind;

typedef struct {
    FaultKind kind;
    const char *message; // lasts until the next fault
} Fault;

#define NO_FAULT ((Fault){FAULT_NONE, NULL})

Fault fault_of(FaultKind kind, const char *format, ...) __attribute__((format(printf, 2, 3)));
// No fault for NULL.
Fault fault_of_device(DeviceError failure);

// Returns a fault from the caller.
#define PASS_ON(call)                                                                              \
    do {                                                                                           \
        Fault fault_ = (call);                                                                     \
        if (fault_.kind)                                                                           \
            return fault_;                                                                         \
    } while (0)
#define PASS_ON_DEVICE(call) PASS_ON(fault_of_device(call))

// Zeroed, for free. It ends the process if there is no memory.
void *allocate_or_abort(size_t bytes) __attribute__((returns_nonnull));
