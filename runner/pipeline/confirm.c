#include "pipeline/confirm.h"

#include "execute/device_pool.h"
#include "model/output_sample.h"
#include "pipeline/best_of.h"
#include "pipeline/pairing.h"
#include "plan/case_kernels.h"

typedef struct {
    Comparison *comparison;
    Work work; // says whether it is of a case or of a problem
    const Result *results[SIDE_COUNT];
} Suspect;

typedef struct {
    const Sweep *sweep;
    guint suspects;
} Confirming;

static GPtrArray *suspects_of(const Sweep *sweep) {
    GPtrArray *suspects = g_ptr_array_new_with_free_func(g_free);
    const Side *old = &sweep->sides[SIDE_OLD], *fresh = &sweep->sides[SIDE_NEW];
    FOR_EACH (Comparison, each, sweep->comparisons) {
        if (each->method == METHOD_NONE || each->known_failure || !is_suspect(each))
            continue;
        Suspect suspect = {each,
                           WORK_CASE_CONFIRMED,
                           {side_result(old, &each->key), side_result(fresh, &each->key)}};
        g_ptr_array_add(suspects, g_memdup2(&suspect, sizeof suspect));
    }
    FOR_EACH (Comparison, each, sweep->problems) {
        if (!problem_is_own_comparison(each) || !is_suspect(each))
            continue;
        Suspect suspect = {each,
                           WORK_PROBLEM_CONFIRMED,
                           {row_of_problem(old->by_case, &each->key, each->base_config),
                            row_of_problem(fresh->by_case, &each->key, each->new_config)}};
        g_ptr_array_add(suspects, g_memdup2(&suspect, sizeof suspect));
    }
    return suspects;
}

guint count_suspects(const Sweep *sweep) {
    g_autoptr(GPtrArray) suspects = suspects_of(sweep);
    return suspects->len;
}

// A kernel that may pass is checked in this worker too, against its own output of the first.
static bool check_again(DeviceSlot *slot, TimedKernel *timed, const PlannedCase *planned,
                        const Result *first, GError **error) {
    CheckRequest request = {
        {CHECK_DEFINES, planned->tolerance}, .sample_output = true, .after_other_inputs = true};
    CheckReply reply;
    if (executor_of(timed->kernel.program->kind)->has_own_buffers)
        return true;
    if (!execute_check(slot, &timed->kernel, &request, &reply, error))
        return false;
    timed->check = (Check){CHECK_MATCHES, planned->tolerance, .against_kernel = true};
    const char *difference = output_sample_difference(first->output_sample, reply.output_sample);
    if (difference)
        return fail_case(error, STATUS_WRONG,
                         "its output changed after a launch on other inputs: %s", difference);
    return true;
}

static bool time_case_again(const Sweep *sweep, DeviceSlot *slot, const Suspect *suspect,
                            StopRule rule, Comparison *again, GError **error) {
    const Result *old = suspect->results[SIDE_OLD], *fresh = suspect->results[SIDE_NEW];
    Kernel kernel;
    if (!kernel_of_result(sweep, SIDE_NEW, fresh, &kernel, error))
        return false;
    Pairing pairing = pairing_start(sweep, slot, &fresh->key, old, fresh, &kernel);
    pairing.method = suspect->comparison->method;
    if (pairing.method == METHOD_PAIRED &&
        !kernel_of_result(sweep, SIDE_OLD, old, &pairing.kernels[SIDE_OLD].kernel, error))
        return false;
    const PlannedCase *planned = side_planned(&sweep->sides[SIDE_NEW], &fresh->key);
    if (suspect->comparison->verdict != VERDICT_REGRESSED &&
        !check_again(slot, &pairing.kernels[SIDE_NEW], planned, fresh, error))
        return false;
    if (!pairing_time(&pairing, STAGE_CONFIRM, rule, error))
        return false;
    *again = *suspect->comparison;
    pairing_judge(&pairing, again);
    return true;
}

static bool confirm(const Confirming *confirming, DeviceSlot *slot, const Suspect *suspect,
                    GError **error) {
    const Sweep *sweep = confirming->sweep;
    const PlannedCase *planned =
        side_planned(&sweep->sides[SIDE_NEW], &suspect->results[SIDE_NEW]->key);
    StopRule rule = rule_for_confirming(sweep_allowance(sweep, planned, &planned->kernel),
                                        confirming->suspects);
    Comparison *comparison = suspect->comparison;
    g_autofree Comparison *again = comparison_new(&comparison->key);
    g_autoptr(DeviceHold) hold = slot_hold(slot, error);
    if (!hold)
        return false;
    bool is_timed = suspect->work == WORK_CASE_CONFIRMED
                        ? time_case_again(sweep, slot, suspect, rule, again, error)
                        : judge_two_configs(sweep, slot, suspect->results, STAGE_BEST_CONFIRM, rule,
                                            again, error);
    if (!is_timed)
        return absorb_later_fault(comparison, error);
    bool is_judged = again->verdict != VERDICT_BROKEN && again->verdict != VERDICT_INCOMPARABLE;
    *comparison = is_judged ? judge_again(comparison, again) : *again;
    return true;
}

static bool confirm_once(DeviceSlot *slot, void *item, void *context, GError **error) {
    const Confirming *confirming = context;
    const Suspect *suspect = item;
    Entry entry = {suspect->comparison->key, suspect->work, .comparison = suspect->comparison};
    const Entry *done = journal_recall(confirming->sweep->journal, entry.work, &entry.key);
    if (done)
        *suspect->comparison = *done->comparison;
    else if (!confirm(confirming, slot, suspect, error) ||
             !sweep_record(confirming->sweep, slot, &entry, error))
        return false;
    progress_step(slot->progress);
    return true;
}

static const Result *new_result_of(void *suspect, void *context G_GNUC_UNUSED) {
    return ((const Suspect *)suspect)->results[SIDE_NEW];
}

bool confirm_sweep(const Sweep *sweep, GPtrArray *slots, guint suspects, GError **error) {
    g_autoptr(GPtrArray) own = suspects_of(sweep);
    return share_among_devices(
        slots, own, &(DeviceJob){confirm_once, new_result_of, &(Confirming){sweep, suspects}},
        error);
}
