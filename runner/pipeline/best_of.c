#include "pipeline/best_of.h"

static bool new_kernel(const Sweep *sweep, const Result *new, Kernel *kernel, GError **error) {
    const PlannedCase *planned = g_hash_table_lookup(sweep->planned, new);
    return sweep_case_kernel(sweep, planned, kernel, error);
}

// Times that were taken one after another are too rough to rank close configs, so those run
// together.
static bool race(const Station *station, const StopRule *rule, GPtrArray *rows, bool are_old,
                 const Result **best, GError **error) {
    const Result *first = rows->pdata[0];
    g_autoptr(GArray) kernels = g_array_new(false, false, sizeof(Kernel));
    g_autoptr(GPtrArray) entrants = g_ptr_array_new();
    *best = first;
    for (guint i = 0; i < problem_contenders(rows); i++) {
        Kernel kernel;
        const Result *row = rows->pdata[i];
        if (row->buffers != first->buffers ||
            !(are_old ? sweep_old_kernel : new_kernel)(station->sweep, row, &kernel, NULL))
            return true;
        g_array_append_val(kernels, kernel);
        g_ptr_array_add(entrants, (Result *)row);
    }
    if (kernels->len < 2)
        return true;
    const char *fault;
    TimingRequest request = {(Kernel *)kernels->data, kernels->len, GOAL_TIMES, *rule};
    g_autoptr(GPtrArray) samples = rig_time(station->rig, &request, error);
    if (!samples)
        return take_case_error(error, &fault);
    double shortest = INFINITY;
    for (guint i = 0; i < samples->len; i++) {
        double ns =
            time_with_slow_launches(samples->pdata[i], rig_timer(station->rig), rule->threshold)
                .value;
        *best = ns < shortest ? entrants->pdata[i] : *best;
        shortest = fmin(shortest, ns);
    }
    return true;
}

bool judge_two_configs(const Station *station, const Bout *bout, const Result *old,
                       const Result *new, Comparison *comparison, GError **error) {
    const Sweep *sweep = station->sweep;
    // Here the cause is the config whenever the two are named differently.
    Result old_best = *old, new_best = *new;
    old_best.resolved_config = old->key.config;
    new_best.resolved_config = new->key.config;
    // Configs may pad their buffers differently. Then they cannot alternate, but still solve one
    // problem.
    bool share_buffers = old->buffers == new->buffers;
    old_best.buffers = new->buffers;
    SideRow before = side_row(sweep->base, &old_best), now = {&new_best, station->environment};
    if (judge_by_status(comparison, before, now))
        return true;
    if (same_kernel(before, now)) {
        judge_identical(comparison, new);
        return true;
    }
    Kernel old_code, new_code;
    Duel duel;
    if (!new_kernel(sweep, new, &new_code, error))
        return false;
    if (share_buffers && sweep_old_kernel(sweep, old, &old_code, NULL) &&
        time_duel(station, bout, &old_code, &new_code, &duel, error)) {
        judge_paired(comparison, duel.old, &new_best, &duel.finding);
        return true;
    }
    if (*error && !take_case_error(error, &comparison->note))
        return false;
    if (time_alone(station, bout, "new", &new_code, &duel.new, error))
        judge_stored(comparison, old, duel.new, sweep->policy.stored_noise_pct);
    else if (take_case_error(error, &comparison->note))
        comparison->verdict = VERDICT_BROKEN;
    return !*error;
}

Comparison *compare_best(const Station *station, const Problem *problem, GError **error) {
    const Result *old = problem->olds->len ? problem->olds->pdata[0] : NULL,
                 *new = problem->news->len ? problem->news->pdata[0] : NULL;
    if (!old || !new || problem_follows_cases(problem))
        return problem_comparison(problem, old && new ? new : old, new);

    g_autoptr(FileLock) lock = rig_lock(station->rig, error);
    Allowance allowance =
        sweep_allowance(station->sweep, g_hash_table_lookup(station->sweep->planned, new));
    Bout bout = {&problem->key, "best", rule_for_timing(allowance), false};
    if (!lock || !race(station, &bout.rule, problem->olds, true, &old, error) ||
        !race(station, &bout.rule, problem->news, false, &new, error))
        return NULL;
    g_autofree Comparison *comparison = problem_comparison(problem, old, new);
    if (problem_is_own_comparison(comparison) &&
        !judge_two_configs(station, &bout, old, new, comparison, error))
        return NULL;
    return g_steal_pointer(&comparison);
}
