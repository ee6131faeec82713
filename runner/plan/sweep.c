#include "plan/sweep.h"

Sweep *sweep_new(const Settings *settings, const DeviceFacts *device, Run *run, GMutex *lock,
                 json_object *traits) {
    Sweep *sweep = g_new(Sweep, 1);
    *sweep = (Sweep){
        .settings = settings,
        .device = device,
        .run = run,
        .lock = lock,
        .policy = policy_for(device->kind),
        .roofs = {json_object_get(traits), NULL},
        .sides_compute_the_same = true,
        .comparisons = g_ptr_array_new(),
        .problems = g_ptr_array_new(),
        .losers = g_ptr_array_new_with_free_func(g_free),
        .absentees = g_ptr_array_new_with_free_func(g_free),
        .succeeded_elsewhere = case_table_new(),
    };
    for (SideName name = 0; name < SIDE_COUNT; name++)
        side_start(&sweep->sides[name], name);
    sweep->sides[SIDE_NEW].run = run;
    return sweep;
}

void sweep_free(Sweep *sweep) {
    for (SideName name = 0; name < SIDE_COUNT; name++)
        side_clear(&sweep->sides[name]);
    g_ptr_array_unref(sweep->comparisons);
    g_ptr_array_unref(sweep->problems);
    g_ptr_array_unref(sweep->losers);
    g_ptr_array_unref(sweep->absentees);
    g_hash_table_unref(sweep->succeeded_elsewhere);
    json_object_put(sweep->roofs.traits);
    json_object_put(sweep->roofs.measured);
    g_free(sweep);
}

void sweep_keep_result(Sweep *sweep, SideName side, Result *result) {
    HOLD(sweep->lock);
    g_ptr_array_add(sweep->sides[side].run->results, result);
    g_ptr_array_add(sweep->sides[side].results, result);
}

void sweep_keep_comparison(Sweep *sweep, Comparison *comparison) {
    HOLD(sweep->lock);
    g_ptr_array_add(sweep->run->comparisons, comparison);
    g_ptr_array_add(sweep->comparisons, comparison);
}

void sweep_keep_problem(Sweep *sweep, Comparison *comparison) {
    HOLD(sweep->lock);
    g_ptr_array_add(sweep->run->problems, comparison);
    g_ptr_array_add(sweep->problems, comparison);
}

bool sweep_record(const Sweep *sweep, DeviceSlot *slot, const Entry *entry, GError **error) {
    return journal_record(sweep->journal, entry, slot->samples, error);
}

Work sweep_first_work(const Sweep *sweep, SideName side) {
    if (sweep->settings->tunes)
        return side == SIDE_OLD ? WORK_OLD_CONFIG_CHECKED : WORK_CONFIG_CHECKED;
    return side == SIDE_OLD ? WORK_OLD_CASE : WORK_CASE;
}

static double first_given(double first, double second, double third) {
    if (!isnan(first))
        return first;
    return isnan(second) ? third : second;
}

Allowance sweep_allowance(const Sweep *sweep, const PlannedCase *planned, const Recipe *recipe) {
    const Settings *settings = sweep->settings;
    return (Allowance){
        .threshold_pct = first_given(settings->threshold_pct, planned->threshold_pct,
                                     sweep->policy.threshold_pct),
        .budget_s = first_given(settings->budget_s, executor_of(recipe_kind(recipe))->budget_s,
                                sweep->policy.budget_s),
        .timeout_s = settings->timeout_s,
    };
}
