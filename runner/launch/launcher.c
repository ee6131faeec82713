#include "launch/launcher.h"

#include <inttypes.h>
#include <stdlib.h>

// An action, or memory.
typedef struct Possession {
    struct Possession *earlier;
    Task made_by;
    void *handle;
    size_t bytes;
    SharedMemory memory;
} Possession;

void launcher_start(Launcher *launcher, const DeviceOps *ops, const DeviceInfo *device) {
    *launcher = (Launcher){ops, *device, {ops}, {ops}};
}

// A launch past these limits fails in ways that look like a crash, so they are checked first.
static Fault check_limits(const DeviceInfo *device, DeviceFunction function, LaunchShape shape) {
    uint64_t threads = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t grid = shape.grid[axis], block = shape.block[axis];
        if (block > device->max_block[axis])
            return fault_of(FAULT_INAPPLICABLE, "block[%d] is %u; the device allows %u", axis + 1,
                            shape.block[axis], device->max_block[axis]);
        if (grid > device->max_grid[axis] ||
            (device->max_threads_per_axis && grid * block > device->max_threads_per_axis))
            return fault_of(FAULT_INAPPLICABLE, "grid[%d] is %u, more than the device allows",
                            axis + 1, shape.grid[axis]);
        threads *= block;
    }
    if (threads > (uint64_t)function.max_threads)
        return fault_of(FAULT_INAPPLICABLE,
                        "a block has %" PRIu64 " threads; this kernel can have %d", threads,
                        function.max_threads);
    size_t shared = (size_t)shape.shared_bytes + (size_t)function.static_shared_bytes;
    if (shared > device->shared_bytes)
        return fault_of(FAULT_INAPPLICABLE,
                        "a block needs %zu bytes of shared memory; the device has %zu", shared,
                        device->shared_bytes);
    return NO_FAULT;
}

static Arguments arguments_in(const Request *request) {
    return (Arguments){(unsigned)(request->list.size / sizeof(Parameter)), request->list.data,
                       request->values.data, request->values.size};
}

static Fault make_launch(Launcher *launcher, const Request *request, Reply *reply) {
    CodePlace code = {request->path.data, request->offset, request->bytes, request->copy};
    DeviceFunction function;
    PASS_ON(modules_find(request->is_support ? &launcher->support : &launcher->modules, code,
                         request->names.data, &function));
    if (launcher->ops->is_gpu)
        PASS_ON(check_limits(&launcher->device, function, request->shape));
    return action_new_launch(launcher->ops, function, request->shape, arguments_in(request),
                             (Action **)&reply->handle);
}

static Fault make_call(Launcher *launcher, const Request *request, Reply *reply) {
    Action *action;
    PASS_ON(action_new_call(launcher->ops, request->path.data,
                            request->names.size ? request->names.data : "", request->names.size,
                            arguments_in(request), &action));
    reply->handle = action;
    reply->kernel_name = part_of_text(action_kernel_name(action));
    reply->version = part_of_text(action_version(action));
    return NO_FAULT;
}

static Fault allocate(Launcher *launcher, const Request *request, Reply *reply) {
    PASS_ON_DEVICE(launcher->ops->allocate(request->bytes, &reply->handle));
    if (!reply->handle)
        return fault_of(FAULT_INAPPLICABLE,
                        "out of memory: the device has no room for each side's workspace");
    return NO_FAULT;
}

static Fault make(Launcher *launcher, const Request *request, Reply *reply) {
    switch (request->task) {
    case TASK_MAP:
        return fault_of_device(
            launcher->ops->map_shared(&request->memory, request->bytes, &reply->handle));
    case TASK_ALLOCATE:
        return allocate(launcher, request, reply);
    case TASK_CALL:
        return make_call(launcher, request, reply);
    default:
        return make_launch(launcher, request, reply);
    }
}

static Fault run(const Launcher *launcher, const Request *request) {
    Action *const *actions = request->list.data;
    for (size_t i = 0; i < request->list.size / sizeof(Action *); i++)
        PASS_ON_DEVICE(action_enqueue(launcher->ops, actions[i]));
    return fault_of_device(launcher->ops->synchronize());
}

// The latest goes first, so that a library's call ends before its memory does.
static Fault clear(Launcher *launcher) {
    while (launcher->latest) {
        Possession owned = *launcher->latest;
        free(launcher->latest);
        launcher->latest = owned.earlier;
        if (owned.made_by == TASK_MAP)
            PASS_ON_DEVICE(launcher->ops->release_shared(&owned.memory, owned.handle, owned.bytes));
        else if (owned.made_by == TASK_ALLOCATE)
            PASS_ON_DEVICE(launcher->ops->release(owned.handle, owned.bytes));
        else
            action_free(owned.handle);
    }
    return modules_trim(&launcher->modules);
}

Fault launcher_do(Launcher *launcher, const Request *request, Reply *reply) {
    if (request->task == TASK_RUN)
        return run(launcher, request);
    if (request->task == TASK_CLEAR)
        return clear(launcher);
    PASS_ON(make(launcher, request, reply));
    Possession *owned = allocate_or_abort(sizeof(Possession));
    *owned = (Possession){launcher->latest, request->task, reply->handle, request->bytes,
                          request->memory};
    launcher->latest = owned;
    return NO_FAULT;
}
