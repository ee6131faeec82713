#include "worker/instance.h"

// A launch past these limits fails in ways that look like a crash, so they are checked first.
static bool check_limits(const DeviceInfo *device, const DeviceLaunch *launch, GError **error) {
    guint64 threads = 1;
    for (int axis = 0; axis < 3; axis++) {
        guint64 grid = launch->grid[axis], block = launch->block[axis];
        if (block > device->max_block[axis])
            return fail_case(error, STATUS_INAPPLICABLE, "block[%d] is %u; the device allows %u",
                             axis + 1, launch->block[axis], device->max_block[axis]);
        if (grid > device->max_grid[axis] ||
            (device->max_threads_per_axis && grid * block > device->max_threads_per_axis))
            return fail_case(error, STATUS_INAPPLICABLE,
                             "grid[%d] is %u, more than the device allows", axis + 1,
                             launch->grid[axis]);
        threads *= block;
    }
    if (threads > (guint64)launch->function.max_threads)
        return fail_case(error, STATUS_INAPPLICABLE,
                         "a block has %" G_GUINT64_FORMAT " threads; this kernel can have %d",
                         threads, launch->function.max_threads);
    size_t shared = (size_t)launch->shared_bytes + (size_t)launch->function.static_shared_bytes;
    if (shared > device->shared_bytes)
        return fail_case(error, STATUS_INAPPLICABLE,
                         "a block needs %zu bytes of shared memory; the device has %zu", shared,
                         device->shared_bytes);
    return true;
}

static bool bind_launch(Buffers *buffers, void *module, const LaunchSpec *spec,
                        DeviceLaunch *launch, GError **error) {
    OpenDevice *device = buffers->device;
    DeviceError absent = device->ops->find(module, spec->entry, &launch->function);
    if (absent)
        return fail_case(error, STATUS_BUILD_FAILED,
                         "the code has no function '%s' (%s); it must be %s", spec->entry, absent,
                         device->ops->is_gpu
                             ? "extern \"C\" __global__"
                             : "a function that is not static, and extern \"C\" in C++");
    memcpy(launch->grid, spec->grid, sizeof launch->grid);
    memcpy(launch->block, spec->block, sizeof launch->block);
    launch->shared_bytes = spec->shared_bytes;
    Argument arguments[MOST_ARGUMENTS];
    for (guint i = 0; i < spec->argument_count; i++) {
        const ArgumentSpec *argument = &spec->arguments[i];
        arguments[i] = (Argument){argument->type, argument->value};
        if (argument->type == TYPE_POINTER)
            arguments[i].value.pointer = buffers->slots[argument->buffer].data;
    }
    return (!device->ops->is_gpu || check_limits(&device->info, launch, error)) &&
           device_prepare(device, launch, arguments, spec->argument_count, error);
}

Instance *instance_new(Buffers *buffers, Modules *modules, const char *code_path,
                       const LaunchRecord *record, guint copy_count, GError **error) {
    g_autoptr(Instance) instance = g_new(Instance, 1);
    *instance = (Instance){
        .launch_count = record->launch_count,
        .copy_count = copy_count,
        .restores = g_new(DeviceLaunch, record->buffer_count),
        .launches = g_new(DeviceLaunch, (gsize)record->launch_count * copy_count),
    };
    for (guint i = 0; i < record->buffer_count; i++)
        if (buffer_needs_restoring(&record->buffers[i]) &&
            !buffers_prepare_fill(buffers, record, i,
                                  &instance->restores[instance->restore_count++], error))
            return NULL;
    if (record->library) {
        instance->library = library_open(buffers, code_path, record, error);
        return instance->library ? g_steal_pointer(&instance) : NULL;
    }
    for (guint i = 0; i < copy_count * record->launch_count; i++) {
        const LaunchSpec *spec = &record->launches[i % record->launch_count];
        void *module;
        if (!modules_load(modules, (CodePlace){code_path, spec->code_offset, spec->code_bytes},
                          (int)(i / record->launch_count), &module, error) ||
            !bind_launch(buffers, module, spec, &instance->launches[i], error))
            return NULL;
    }
    return g_steal_pointer(&instance);
}

void instance_free(Instance *instance) {
    g_clear_pointer(&instance->library, library_close);
    g_free(instance->restores);
    g_free(instance->launches);
    g_free(instance);
}

static DeviceError launch_all(const DeviceOps *ops, DeviceLaunch *launches, guint count) {
    DeviceError failure = NULL;
    for (guint i = 0; i < count && !failure; i++)
        failure = ops->launch(&launches[i]);
    return failure;
}

DeviceError instance_restore(const Instance *instance, const DeviceOps *ops) {
    return launch_all(ops, instance->restores, instance->restore_count);
}

DeviceError instance_launch(const Instance *instance, const DeviceOps *ops, guint copy) {
    if (instance->library)
        return library_enqueue(instance->library);
    size_t first = (size_t)(copy % instance->copy_count) * instance->launch_count;
    return launch_all(ops, instance->launches + first, instance->launch_count);
}
