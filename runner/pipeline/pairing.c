#include "pipeline/pairing.h"

#include "plan/case_kernels.h"

Pairing pairing_start(const Sweep *sweep, DeviceSlot *slot, const CaseKey *key, const Result *old,
                      const Result *fresh, const Kernel *new_kernel) {
    return (Pairing){
        .sweep = sweep,
        .slot = slot,
        .rows = {side_row(sweep->sides[SIDE_OLD].run, old), {fresh, slot->environment}},
        .kernels = {{key, SIDE_OLD}, {key, SIDE_NEW, *new_kernel}},
    };
}

static bool has_own_buffers(const TimedKernel *timed) {
    return executor_of(timed->kernel.program->kind)->has_own_buffers;
}

bool pairing_choose_method(Pairing *pairing, GError **error) {
    pairing->method = best_method(pairing->rows[SIDE_OLD], pairing->rows[SIDE_NEW]);
    if (pairing->method != METHOD_PAIRED)
        return true;
    g_autoptr(GError) absence = NULL;
    TimedKernel *old = &pairing->kernels[SIDE_OLD];
    if (kernel_of_result(pairing->sweep, SIDE_OLD, pairing->rows[SIDE_OLD].result, &old->kernel,
                         &absence) &&
        has_own_buffers(old) == has_own_buffers(&pairing->kernels[SIDE_NEW]))
        return true;
    if (g_error_matches(absence, G_FILE_ERROR, G_FILE_ERROR_NOSPC))
        return fail(error, "%s", absence->message);
    pairing->method = METHOD_STORED;
    pairing->why_stored = absence ? intern(absence->message) : "only one side is a tool";
    return true;
}

bool pairing_fall_back(Pairing *pairing, GError **error) {
    const char *fault;
    if (!take_case_error(error, &fault))
        return false;
    pairing->method = METHOD_STORED;
    pairing->why_stored = intern_printf("it fails now: %s", fault);
    return true;
}

bool pairing_time(Pairing *pairing, Stage stage, StopRule rule, GError **error) {
    TimingRequest request = {stage, GOAL_TIMES, rule, &pairing->kernels[SIDE_NEW], 1};
    if (pairing->method == METHOD_PAIRED)
        request = (TimingRequest){stage, GOAL_VERDICT, rule, pairing->kernels, SIDE_COUNT};
    g_autoptr(GPtrArray) measurements = execute_timing(pairing->slot, &request, error);
    if (!measurements)
        return false;
    const Measurement *before = measurements->pdata[0],
                      *after = measurements->pdata[request.count - 1];
    pairing->times[SIDE_NEW] = after->time;
    pairing->conditions = after->conditions;
    pairing->resolution_ns = after->timer.resolution_ns;
    if (pairing->method != METHOD_PAIRED)
        return true;
    pairing->finding = examine_pair(before->series, after->series, &after->timer, &rule);
    // The change comes from the rounds, and is surer than the ratio of two separate means.
    double old_ns = pairing->finding.old_ns;
    pairing->times[SIDE_OLD] = timing_moved_to(before->time, old_ns);
    pairing->times[SIDE_NEW] =
        timing_moved_to(after->time, old_ns * (1 + pairing->finding.change.value));
    return true;
}

void pairing_judge(const Pairing *pairing, Comparison *comparison) {
    const Result *old = pairing->rows[SIDE_OLD].result, *fresh = pairing->rows[SIDE_NEW].result;
    if (pairing->method == METHOD_IDENTICAL) {
        judge_identical(comparison, fresh);
    } else if (pairing->method == METHOD_PAIRED) {
        judge_paired(comparison, pairing->times[SIDE_OLD], fresh, &pairing->finding);
    } else {
        if (pairing->why_stored)
            comparison->note =
                intern_printf("the old kernel was not replayed: %s", pairing->why_stored);
        if (result_is_timed(old))
            judge_stored(comparison, old, pairing->times[SIDE_NEW],
                         pairing->sweep->policy.stored_noise_pct);
        else
            comparison->verdict = VERDICT_INCOMPARABLE;
    }
}

bool time_alone(DeviceSlot *slot, const TimedKernel *kernel, Stage stage, StopRule rule,
                Timing *time, GError **error) {
    g_autoptr(GPtrArray) measurements =
        execute_timing(slot, &(TimingRequest){stage, GOAL_TIMES, rule, kernel, 1}, error);
    if (measurements)
        *time = ((const Measurement *)measurements->pdata[0])->time;
    return measurements != NULL;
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
