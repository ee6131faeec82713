#include "plan/roofs.h"

#include "build/backend.h"

static const char PEAK_KERNELS[] = "kernels/peaks.c";

static double published_flops(const Roofs *roofs, const char *dtype) {
    return dtype ? json_get_number(json_get(roofs->traits, "flops"), dtype) : NAN;
}

// A cpu does its 16-bit arithmetic in f32. A GPU's bf16 rate is its f16 rate.
static double measured_flops(const Roofs *roofs, const char *dtype) {
    bool is_half = g_strcmp0(dtype, "f16") == 0 || g_strcmp0(dtype, "bf16") == 0;
    if (is_half)
        dtype = json_get_integer(roofs->measured, "is_gpu") ? "f16" : "f32";
    return dtype ? json_get_number(json_get(roofs->measured, "flops"), dtype) : NAN;
}

// The best rate of any working set from the next smaller one up.
static double measured_bandwidth(const Roofs *roofs, double bytes) {
    json_object *steps = json_get(roofs->measured, "bandwidth");
    double best = NAN;
    for (size_t i = json_length(steps); i-- > 0;) {
        best = fmax(best, json_get_number(json_at(steps, i), "bytes_per_s"));
        if (json_get_number(json_at(steps, i), "bytes") <= bytes)
            break;
    }
    return best;
}

static bool needs_measuring(const Roofs *roofs, GPtrArray *plan) {
    FOR_EACH (PlannedCase, planned, plan)
        if ((planned->flops > 0 && isnan(published_flops(roofs, planned->dtype))) ||
            (planned->bytes > 0 && !json_get(roofs->traits, "bytes_per_s")))
            return true;
    return false;
}

static json_object *measure(DeviceSlot *slot, BuildPool *pool, GError **error) {
    const Build *build = build_pool_wait(pool, builtin_request(PEAK_KERNELS));
    if (build->status != STATUS_BUILT) {
        fail(error, "%s", build->note);
        return NULL;
    }
    g_autoptr(json_object) request = child_request("peaks");
    json_set_text(request, "code", build->path);
    g_autoptr(DeviceHold) hold = slot_hold(slot, error);
    json_object *measured = hold ? worker_ask(slot->worker, request, error) : NULL;
    if (measured)
        json_set_integer(measured, "is_gpu", kind_is_gpu(slot->device.kind));
    return measured;
}

bool roofs_complete(Roofs *roofs, GPtrArray *plan, DeviceSlot *slot, BuildPool *pool,
                    GError **error) {
    g_clear_pointer(&roofs->measured, json_object_put);
    if (!needs_measuring(roofs, plan))
        return true;
    g_autofree char *key = g_strjoin("\n", slot->environment->model, slot->environment->timing_mode,
                                     resource_text(PEAK_KERNELS), NULL);
    const char *path = intern_printf("%s/%s.json", cache_path("peaks"), digest_text(key));
    roofs->measured = json_read_file(path, NULL);
    if (roofs->measured)
        return true;
    roofs->measured = measure(slot, pool, error);
    if (!roofs->measured)
        g_prefix_error(error, "cannot measure the device's peaks: ");
    else if (folder_make(path_folder(path), NULL))
        file_write(path, json_pretty(roofs->measured), -1, NULL); // only saves time
    return roofs->measured;
}

void roofs_rate(const Roofs *roofs, const PlannedCase *planned, Result *result) {
    double flops_peak = published_flops(roofs, planned->dtype),
           bytes_peak = json_get_number(roofs->traits, "bytes_per_s");
    double compute_s =
        planned->flops > 0
            ? planned->flops /
                  (isnan(flops_peak) ? measured_flops(roofs, planned->dtype) : flops_peak)
            : 0;
    double memory_s =
        planned->bytes > 0
            ? planned->bytes /
                  (isnan(bytes_peak) ? measured_bandwidth(roofs, planned->bytes) : bytes_peak)
            : 0;
    result->tflops = planned->flops / result->time.ns / 1e3;
    result->gbytes_per_s = planned->bytes / result->time.ns;
    // With one roof unknown, the other alone would understate the efficiency.
    if (!(compute_s + memory_s > 0))
        return;
    bool compute_binds = compute_s > memory_s;
    result->efficiency_pct = 100 * fmax(compute_s, memory_s) * 1e9 / result->time.ns;
    result->roof = intern(compute_binds ? "compute" : "memory");
    result->peaks =
        intern(isnan(compute_binds ? flops_peak : bytes_peak) ? "measured" : "published");
}
