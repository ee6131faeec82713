#include "pipeline/duel.h"

static Timing keep_samples(const Station *station, const Bout *bout, const char *side,
                           const Series *series) {
    samples_append(station->samples, bout->key, bout->stage, side, series);
    return timing_of(time_with_slow_launches(series, rig_timer(station->rig), bout->rule.threshold),
                     series->count);
}

bool time_alone(const Station *station, const Bout *bout, const char *side, const Kernel *kernel,
                Timing *timing, GError **error) {
    TimingRequest request = {kernel, 1, GOAL_TIMES, bout->rule, &bout->new_check};
    g_autoptr(GPtrArray) samples = rig_time(station->rig, &request, error);
    if (samples)
        *timing = keep_samples(station, bout, side, samples->pdata[0]);
    return samples;
}

bool time_duel(const Station *station, const Bout *bout, const Kernel *old, const Kernel *new,
               Duel *duel, GError **error) {
    const Kernel kernels[] = {*old, *new};
    const Check checks[] = {bout->old_check, bout->new_check};
    TimingRequest request = {kernels, 2, GOAL_VERDICT, bout->rule, checks, bout->load_backwards};
    g_autoptr(GPtrArray) samples = rig_time(station->rig, &request, error);
    if (!samples)
        return false;
    const Series *before = samples->pdata[0], *after = samples->pdata[1];
    duel->finding = examine_pair(before, after, rig_timer(station->rig), &bout->rule);
    // The change comes from the rounds, and is surer than the ratio of two separate means.
    double old_ns = duel->finding.old_ns, new_ns = old_ns * (1 + duel->finding.change.value);
    duel->old = timing_moved_to(keep_samples(station, bout, "base", before), old_ns);
    duel->new = timing_moved_to(keep_samples(station, bout, "new", after), new_ns);
    return true;
}

bool take_case_error(GError **error, const char **message) {
    if (!*error || (*error)->domain != CASE_ERROR)
        return false;
    *message = intern((*error)->message);
    g_clear_error(error);
    return true;
}

bool absorb_later_fault(Comparison *comparison, GError **error) {
    const char *fault;
    if (!take_case_error(error, &fault))
        return false;
    comparison->verdict = VERDICT_BROKEN;
    comparison->cause = CAUSE_NONE;
    comparison->too_uncertain = false;
    comparison->note = intern_printf("failed when it was timed again: %s", fault);
    return true;
}
