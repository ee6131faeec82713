#include "worker/open_device.h"

enum { SUPPORT_BLOCK = 256, BLOCKS_PER_UNIT = 8 };

static const char *const SUPPORT_NAMES[SUPPORT_COUNT] = {
    [SUPPORT_EMPTY] = "ps_empty",
    [SUPPORT_SET] = "ps_set",
    [SUPPORT_COPY] = "ps_copy",
    [SUPPORT_FILL] = "ps_fill",
    [SUPPORT_CHECKSUM] = "ps_checksum",
    [SUPPORT_SET_GUARDS] = "ps_set_guards",
    [SUPPORT_CHECK_GUARDS] = "ps_check_guards",
    [SUPPORT_ADD_UP] = "ps_add_up",
    [SUPPORT_COUNT_EXPONENTS] = "ps_count_exponents",
    [SUPPORT_COMPARE] = "ps_compare",
    [SUPPORT_FIND_POISON] = "ps_find_poison",
    [SUPPORT_CLEAR_UNWRITTEN] = "ps_clear_unwritten",
    [SUPPORT_PICK] = "ps_pick",
    [SUPPORT_FLUSH] = "ps_flush",
    [SUPPORT_GATE] = "ps_gate",
};

bool device_ok(DeviceError failure, GError **error) {
    return !failure || fail(error, "%s", failure);
}

bool device_find_support(OpenDevice *device, void *module, GError **error) {
    for (int kernel = 0; kernel < SUPPORT_COUNT; kernel++)
        if ((kernel != SUPPORT_GATE || device->ops->is_gpu) &&
            !device_ok(device->ops->find(module, SUPPORT_NAMES[kernel], &device->support[kernel]),
                       error))
            return false;
    return true;
}

bool device_allocate(OpenDevice *device, size_t bytes, void **memory, GError **error) {
    if (!device_ok(device->ops->allocate(bytes, memory), error))
        return false;
    return *memory || fail_case(error, STATUS_INAPPLICABLE,
                                "out of memory: the device has no room for a buffer of %s",
                                intern_take(g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS)));
}

bool device_prepare(OpenDevice *device, DeviceLaunch *launch, const Argument *arguments,
                    size_t count, GError **error) {
    launch->argument_count = (unsigned)count;
    // A kernel that takes more arguments than its suite gives reads zeros, not stray memory.
    for (size_t i = 0; i < MOST_ARGUMENTS; i++) {
        launch->types[i] = i < count ? arguments[i].type : TYPE_U64;
        launch->values[i] = i < count ? arguments[i].value : (ArgumentValue){0};
        launch->addresses[i] = &launch->values[i];
    }
    return device_ok(device->ops->prepare(launch), error);
}

bool device_prepare_spread(OpenDevice *device, DeviceLaunch *launch, DeviceFunction function,
                           guint64 elements, const Argument *arguments, size_t count,
                           GError **error) {
    guint64 wanted = (elements + SUPPORT_BLOCK - 1) / SUPPORT_BLOCK;
    guint64 filling = (guint64)device->info.compute_units * BLOCKS_PER_UNIT;
    *launch = (DeviceLaunch){
        .function = function,
        .grid = {(unsigned)CLAMP(wanted, 1, filling), 1, 1},
        .block = {elements ? SUPPORT_BLOCK : 1, 1, 1},
    };
    return device_prepare(device, launch, arguments, count, error);
}

bool device_set_bytes(OpenDevice *device, void *data, size_t bytes, unsigned byte, GError **error) {
    return device_enqueue(device, SUPPORT_SET, bytes / 16 + 1,
                          ARGUMENTS(POINTER(data), U64(bytes), U32(byte)), error);
}

bool device_enqueue(OpenDevice *device, SupportKernel kernel, guint64 elements,
                    const Argument *arguments, size_t count, GError **error) {
    DeviceLaunch launch;
    return device_prepare_spread(device, &launch, device->support[kernel], elements, arguments,
                                 count, error) &&
           device_ok(device->ops->launch(&launch), error);
}
