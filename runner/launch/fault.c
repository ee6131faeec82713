#include "launch/fault.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

Fault fault_of(FaultKind kind, const char *format, ...) {
    static char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return (Fault){kind, message};
}

Fault fault_of_device(DeviceError failure) {
    return (Fault){failure ? FAULT_OF_DEVICE : FAULT_NONE, failure};
}

void *allocate_or_abort(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory)
        abort();
    return memory;
}
