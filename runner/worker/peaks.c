#include "worker/peaks.h"

static const size_t SMALLEST_SET = 16 << 10, LARGEST_CPU_SET = 256 << 20, GPU_SET = 1 << 30;
static const StopRule BRIEFLY = {
    .threshold = 0.01, .precision = 0.1, .budget_s = 0.04, .limit_s = 1, .is_glance = true};

typedef struct {
    OpenDevice *device;
    Stopwatch *stopwatch;
    const char *code_path;
} Probe;

// A roof is the best that the device did, so this takes a low quantile and not the centre.
// Gives NaN if the device has no such kernel.
static bool best_time(const Probe *probe, const char *entry, Arguments arguments, double *seconds,
                      GError **error) {
    enum { LOW_QUANTILE = 10 }; // one in so many is below it
    OpenDevice *device = probe->device;
    DeviceFunction function;
    Action *action;
    *seconds = NAN;
    if (modules_find(&device->launcher.modules, (CodePlace){probe->code_path}, entry, &function)
            .kind)
        return true;
    if (!fault_ok(action_new_launch(device->ops, function,
                                    shape_for_elements(&device->info, G_MAXUINT32), arguments,
                                    &action),
                  error))
        return false;
    g_autoptr(GPtrArray) actions = g_ptr_array_new_with_free_func((GDestroyNotify)action_free);
    g_autoptr(GPtrArray) instances = g_ptr_array_new();
    g_autoptr(GPtrArray) no_twins = g_ptr_array_new();
    Instance instance = {device, .step_count = 1, .copy_count = 1, .actions = actions,
                         .twins = no_twins};
    g_ptr_array_add(actions, action);
    g_ptr_array_add(instances, &instance);
    if (!instance_run(&instance, error))
        return false;
    g_autoptr(GPtrArray) samples = stopwatch_time(probe->stopwatch, instances, 1, GOAL_TIMES,
                                                  &BRIEFLY, &(Circumstances){0}, error);
    if (!samples)
        return false;
    const Series *series = samples->pdata[0];
    g_autofree double *ns = g_memdup2(series->ns, (gsize)series->count * sizeof(double));
    sort_numbers(ns, series->count);
    *seconds = fmax(ns[series->count / LOW_QUANTILE], 1) * 1e-9;
    return true;
}

static bool measure_flops(const Probe *probe, void *memory, json_object *flops, GError **error) {
    static const char *const types[] = {"f64", "f32", "f16"};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        double seconds, done;
        if (!best_time(probe, intern_printf("ps_peak_%s", types[i]),
                       ARGUMENTS(POINTER(memory), F64(0.5)), &seconds, error) ||
            !device_ok(probe->device->ops->read(&done, memory, sizeof done), error))
            return false;
        json_set_number(flops, types[i], done / seconds);
    }
    return true;
}

// A cpu's rate depends on which cache holds the data, so it is taken at many sizes.
static bool measure_bandwidth(const Probe *probe, void *memory, size_t largest, json_object *steps,
                              GError **error) {
    for (size_t bytes = probe->device->ops->is_gpu ? largest : SMALLEST_SET; bytes <= largest;
         bytes *= 4) {
        double update_s, read_s;
        if (!best_time(probe, "ps_peak_update", ARGUMENTS(POINTER(memory), U64(bytes)), &update_s,
                       error) ||
            !best_time(probe, "ps_peak_read",
                       ARGUMENTS(POINTER(memory), U64(bytes), POINTER(memory)), &read_s, error))
            return false;
        json_object *step = json_object_new_object();
        json_object_array_add(steps, step);
        json_set_number(step, "bytes", (double)bytes);
        json_set_number(step, "bytes_per_s", (double)bytes / fmin(read_s, update_s / 2));
    }
    return true;
}

bool measure_peaks(Stopwatch *stopwatch, const char *code_path, json_object *reply,
                   GError **error) {
    OpenDevice *device = stopwatch->device;
    Probe probe = {device, stopwatch, code_path};
    size_t largest =
        MIN(device->ops->is_gpu ? GPU_SET : LARGEST_CPU_SET, device->info.memory_bytes / 8);
    void *memory;
    json_object *flops = json_object_new_object();
    json_set(reply, "flops", flops);
    return device_allocate(device, largest, &memory, NULL, error) &&
           measure_flops(&probe, memory, flops, error) &&
           measure_bandwidth(&probe, memory, largest, json_add_array(reply, "bandwidth"), error) &&
           device_ok(device->ops->release(memory, largest), error);
}
