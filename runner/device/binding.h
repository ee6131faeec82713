// What the bindings share.
#pragma once

#include "device/device.h"

#include <stdio.h>

// Returns from the caller if a vendor's call fails. Every vendor's success is zero, and each
// binding defines explain(int).
#define TRY(call)                                                                                  \
    do {                                                                                           \
        int status_ = (int)(call);                                                                 \
        if (status_ != 0)                                                                          \
            return binding_error(#call, explain(status_));                                         \
    } while (0)

// "cuInit: no CUDA-capable device is detected", from the call's text.
static inline DeviceError binding_error(const char *call, const char *reason) {
    static char message[1024];
    int name_length = 0;
    while (call[name_length] && call[name_length] != '(')
        name_length++;
    snprintf(message, sizeof message, "%.*s: %s", name_length, call,
             reason ? reason : "unknown error");
    return message;
}

// A GPU's driver packs small allocations into blocks of this size, and shares whole blocks.
static inline size_t in_whole_blocks(size_t bytes) {
    const size_t block = 2 << 20;
    return (bytes + block - 1) / block * block;
}
