#include "pipeline/best_of.h"

#include "pipeline/pairing.h"
#include "pipeline/racing.h"
#include "plan/case_kernels.h"

bool judge_two_configs(const Sweep *sweep, DeviceSlot *slot, const Result *const bests[SIDE_COUNT],
                       Stage stage, StopRule rule, Comparison *comparison, GError **error) {
    Result old = as_best_config(bests[SIDE_OLD]), fresh = as_best_config(bests[SIDE_NEW]);
    // Configs may pad their buffers differently. Then they cannot alternate, but still solve one
    // problem.
    bool share_buffers = old.buffers == fresh.buffers;
    old.buffers = fresh.buffers;
    Kernel kernel;
    if (!kernel_of_result(sweep, SIDE_NEW, &fresh, &kernel, error))
        return false;
    Pairing pairing = pairing_start(sweep, slot, &comparison->key, &old, &fresh, &kernel);
    if (judge_by_status(comparison, pairing.rows[SIDE_OLD], pairing.rows[SIDE_NEW]))
        return true;
    if (!share_buffers)
        pairing.method = METHOD_STORED;
    else if (!pairing_choose_method(&pairing, error))
        return false;
    if (pairing.method == METHOD_PAIRED && !pairing_time(&pairing, stage, rule, error) &&
        !pairing_fall_back(&pairing, error))
        return false;
    if (pairing.method == METHOD_STORED && !pairing_time(&pairing, stage, rule, error))
        return absorb_later_fault(comparison, error);
    pairing_judge(&pairing, comparison);
    return true;
}

Comparison *compare_best(const Sweep *sweep, DeviceSlot *slot, const Problem *problem,
                         GError **error) {
    const Result *old = problem->olds->len ? problem->olds->pdata[0] : NULL;
    const Result *fresh = problem->news->len ? problem->news->pdata[0] : NULL;
    if (!old || !fresh)
        return problem_comparison(problem, old, fresh);
    if (problem_follows_cases(problem))
        return problem_comparison(problem, fresh, fresh);

    const PlannedCase *planned = side_planned(&sweep->sides[SIDE_NEW], &fresh->key);
    StopRule rule = rule_for_timing(sweep_allowance(sweep, planned, &planned->kernel));
    const Result *bests[SIDE_COUNT];
    g_autoptr(DeviceHold) hold = slot_hold(slot, error);
    if (!hold ||
        !rank_close_configs(sweep, slot, SIDE_OLD, problem->olds, rule, &bests[SIDE_OLD], error) ||
        !rank_close_configs(sweep, slot, SIDE_NEW, problem->news, rule, &bests[SIDE_NEW], error))
        return NULL;
    g_autofree Comparison *comparison =
        problem_comparison(problem, bests[SIDE_OLD], bests[SIDE_NEW]);
    if (problem_is_own_comparison(comparison) &&
        !judge_two_configs(sweep, slot, bests, STAGE_BEST, rule, comparison, error))
        return NULL;
    return g_steal_pointer(&comparison);
}
