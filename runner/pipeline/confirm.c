#include "pipeline/confirm.h"

#include "model/output_sample.h"
#include "pipeline/best_of.h"

typedef struct {
    const Station *station;
    const Sweep *sweep;
    guint suspects;
    GHashTable *results; // by case
    GHashTable *cases;   // the suspects that are not problems
    Progress *progress;
} Confirming;

static bool case_is_suspect(const Sweep *sweep, const Comparison *comparison) {
    return comparison->key.suite == sweep->suite->info.name && comparison->method != METHOD_NONE &&
           !comparison->known_failure && is_suspect(comparison);
}

static bool problem_is_suspect(const Sweep *sweep, const Comparison *comparison) {
    return comparison->key.suite == sweep->suite->info.name &&
           problem_is_own_comparison(comparison) && is_suspect(comparison);
}

guint count_suspects(const Sweep *sweep) {
    guint count = 0;
    FOR_EACH (Comparison, comparison, sweep->run->comparisons)
        count += case_is_suspect(sweep, comparison);
    FOR_EACH (Comparison, comparison, sweep->run->problems)
        count += problem_is_suspect(sweep, comparison);
    return count;
}

static Bout bout_for(const Confirming *confirming, const CaseKey *key, const Result *new,
                     const char *stage) {
    Allowance allowance =
        sweep_allowance(confirming->sweep, g_hash_table_lookup(confirming->sweep->planned, new));
    return (Bout){key, stage, rule_for_confirming(allowance, confirming->suspects), true};
}

static bool expect_same_output(Rig *rig, const Kernel *kernel, const PlannedCase *planned,
                               const Result *first, GError **error) {
    CheckRequest request = {
        {CHECK_DEFINES, planned->tolerance}, .sample_output = true, .after_other_inputs = true};
    CheckReply reply;
    if (!rig_check(rig, kernel, &request, &reply, error))
        return false;
    const char *difference = output_sample_difference(first->output_sample, reply.output_sample);
    return !difference ||
           fail_case(error, STATUS_WRONG, "its output changed after a launch on other inputs: %s",
                     difference);
}

static bool confirm_kernel(const Confirming *confirming, Comparison *comparison, const Result *old,
                           const Result *new, GError **error) {
    const Sweep *sweep = confirming->sweep;
    const PlannedCase *planned = g_hash_table_lookup(sweep->planned, new);
    Bout bout = bout_for(confirming, &comparison->key, new, "confirm");
    Comparison again = *comparison;
    Kernel old_code, new_code;
    Duel duel;
    if (!sweep_case_kernel(sweep, planned, &new_code, error))
        return false;
    // One that may pass is checked in this worker too, against its own output of the first.
    if (comparison->verdict != VERDICT_REGRESSED && !new_code.reader.call) {
        bout.new_check = (Check){CHECK_MATCHES, planned->tolerance, .against_kernel = true};
        if (!expect_same_output(confirming->station->rig, &new_code, planned, new, error))
            return false;
    }
    if (comparison->method == METHOD_PAIRED) {
        if (!sweep_old_kernel(sweep, old, &old_code, error) ||
            !time_duel(confirming->station, &bout, &old_code, &new_code, &duel, error))
            return false;
        judge_paired(&again, duel.old, new, &duel.finding);
    } else {
        if (!time_alone(confirming->station, &bout, "new", &new_code, &duel.new, error))
            return false;
        judge_stored(&again, old, duel.new, sweep->policy.stored_noise_pct);
    }
    judge_again(comparison, &again);
    return true;
}

static bool confirm_case(const Confirming *confirming, Comparison *comparison, GError **error) {
    const Result *old = sweep_old_row(confirming->sweep, &comparison->key),
                 *new = g_hash_table_lookup(confirming->results, comparison);
    g_autoptr(FileLock) lock = rig_lock(confirming->station->rig, error);
    return (lock && confirm_kernel(confirming, comparison, old, new, error)) ||
           absorb_later_fault(comparison, error);
}

static bool confirm_problem(const Confirming *confirming, Comparison *comparison, GError **error) {
    const Result *old =
        row_of_problem(confirming->sweep->base_rows, &comparison->key, comparison->base_config);
    const Result *new =
        row_of_problem(confirming->results, &comparison->key, comparison->new_config);
    Bout bout = bout_for(confirming, &comparison->key, new, "best-confirm");
    g_autofree Comparison *again = comparison_new(&comparison->key);
    g_autoptr(FileLock) lock = rig_lock(confirming->station->rig, error);
    if (!lock || !judge_two_configs(confirming->station, &bout, old, new, again, error))
        return false;
    if (again->verdict == VERDICT_BROKEN)
        *comparison = *again;
    else
        judge_again(comparison, again);
    return true;
}

static bool confirm_one(const Station *station, void *item, void *context, GError **error) {
    Confirming confirming = *(const Confirming *)context;
    Comparison *comparison = item;
    confirming.station = station;
    bool is_case = g_hash_table_contains(confirming.cases, comparison);
    const char *stage = is_case ? "confirmed" : "problem-confirmed";
    const Entry *done = journal_recall(confirming.sweep->journal, stage, &comparison->key);
    if (done)
        *comparison = *done->comparison;
    else if (!(is_case ? confirm_case : confirm_problem)(&confirming, comparison, error) ||
             !station_record(station, &(Entry){comparison->key, stage, .comparison = comparison},
                             error))
        return false;
    progress_step(confirming.progress);
    return true;
}

bool confirm_sweep(const Sweep *sweep, GArray *stations, guint suspects, Progress *progress,
                   GError **error) {
    g_autoptr(GHashTable) results = rows_by_case(sweep->run->results);
    g_autoptr(GPtrArray) lists = crew_lists_new(stations);
    g_autoptr(GHashTable) cases = g_hash_table_new(NULL, NULL);
    FOR_EACH (Comparison, comparison, sweep->run->comparisons)
        if (case_is_suspect(sweep, comparison) && g_hash_table_add(cases, comparison))
            crew_list_for(lists, stations, g_hash_table_lookup(results, comparison), comparison);
    FOR_EACH (Comparison, comparison, sweep->run->problems)
        if (problem_is_suspect(sweep, comparison))
            crew_list_for(lists, stations,
                          row_of_problem(results, &comparison->key, comparison->new_config),
                          comparison);
    return crew_assign(stations, lists, confirm_one,
                       &(Confirming){NULL, sweep, suspects, results, cases, progress}, error);
}
