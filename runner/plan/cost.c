#include "plan/cost.h"

// What a case takes beside its launches; the least that a timing takes; and the share of its roof
// that a kernel with no stored time is taken to reach.
static const double HARNESS_S = 0.0006, SHORTEST_TIMING_S = 0.002, ASSUMED_EFFICIENCY = 0.3;
// Of a cpu core, where the hardware table has nothing.
static const double PLAIN_FLOPS = 1e11, PLAIN_BYTES_PER_S = 3e10;
// Launches of a config in `tune`, and of a kernel that is timed alone. A pair takes some times
// that.
enum { RACE_LAUNCHES = 3, GPU_LAUNCHES = 12, CPU_LAUNCHES = 40, PAIR_FACTOR = 3 };

static double bytes_per_s(const Sweep *sweep) {
    return fmax(json_get_number(sweep->roofs.traits, "bytes_per_s"), PLAIN_BYTES_PER_S);
}

double guessed_kernel_s(const Sweep *sweep, const PlannedCase *planned) {
    double flops = planned->dtype
                       ? json_get_number(json_get(sweep->roofs.traits, "flops"), planned->dtype)
                       : NAN;
    double least_s =
        fmax(planned->flops / fmax(flops, PLAIN_FLOPS), planned->bytes / bytes_per_s(sweep));
    return fmax(least_s, 0) / ASSUMED_EFFICIENCY;
}

double case_cost_s(const Sweep *sweep, double kernel_s, bool is_paired) {
    if (sweep->settings->job != JOB_TIME)
        return HARNESS_S + kernel_s;
    double launch_s = kernel_s + (double)sweep->mode.flush_bytes / bytes_per_s(sweep);
    if (sweep->settings->tunes)
        return HARNESS_S + RACE_LAUNCHES * launch_s;
    double launches = kind_is_gpu(sweep->device->kind) ? GPU_LAUNCHES : CPU_LAUNCHES;
    double timing_s = fmax(SHORTEST_TIMING_S, launches * launch_s);
    return HARNESS_S + (is_paired ? PAIR_FACTOR * timing_s : timing_s);
}
