#include "worker/open_device.h"

#include "base/text.h"

const char *const SUPPORT_NAMES[SUPPORT_COUNT] = {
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
};

bool device_ok(DeviceError failure, GError **error) {
    return fault_ok(fault_of_device(failure), error);
}

bool fault_ok(Fault fault, GError **error) {
    static const Status STATUSES[] = {[FAULT_INAPPLICABLE] = STATUS_INAPPLICABLE,
                                      [FAULT_OF_BUILD] = STATUS_BUILD_FAILED,
                                      [FAULT_TIMEOUT] = STATUS_TIMEOUT};
    if (fault.kind == FAULT_NONE)
        return true;
    if (fault.kind == FAULT_OF_DEVICE)
        return fail(error, "%s", text_printable(fault.message));
    fail_case(error, STATUSES[fault.kind], "%s", text_printable(fault.message));
    return false;
}

bool device_load_support(OpenDevice *device, const char *path, GError **error) {
    device->support_path = path;
    for (int kernel = 0; kernel < SUPPORT_COUNT; kernel++)
        if (!fault_ok(modules_find(&device->launcher.support, (CodePlace){path},
                                   SUPPORT_NAMES[kernel], &device->support[kernel]),
                      error))
            return false;
    return true;
}

bool device_allocate(OpenDevice *device, size_t bytes, void **memory, SharedMemory *shared,
                     GError **error) {
    const DeviceOps *ops = device->ops;
    if (!device_ok(shared ? ops->allocate_shared(bytes, memory, shared)
                          : ops->allocate(bytes, memory),
                   error))
        return false;
    return *memory || fail_case(error, STATUS_INAPPLICABLE,
                                "out of memory: the device has no room for a buffer of %s",
                                intern_take(g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS)));
}

bool device_enqueue(OpenDevice *device, SupportKernel kernel, guint64 elements, Arguments arguments,
                    GError **error) {
    Action *action;
    if (!fault_ok(action_new_launch(device->ops, device->support[kernel],
                                    shape_for_elements(&device->info, elements), arguments,
                                    &action),
                  error))
        return false;
    DeviceError failure = action_enqueue(device->ops, action);
    action_free(action);
    return device_ok(failure, error);
}

bool device_set_bytes(OpenDevice *device, void *data, size_t bytes, unsigned byte, GError **error) {
    enum { CHUNK_BYTES = 16 };
    return device_enqueue(device, SUPPORT_SET, bytes / CHUNK_BYTES + 1,
                          ARGUMENTS(POINTER(data), U64(bytes), U32(byte)), error);
}
