#include "pipeline/measuring.h"

#include "execute/device_pool.h"
#include "pipeline/best_of.h"
#include "pipeline/one_case.h"
#include "plan/scope.h"
#include "plan/side_files.h"

typedef struct {
    Sweep *sweep;
    GHashTable *chosen; // the new side's cases: by case for the old side, by problem for the new
    GHashTable *absent; // Comparison, by problem
} Measuring;

// Most old cases are timed later, beside their partners. The rest are timed now.
static RunJob job_for_old_case(const Measuring *measuring, const PlannedCase *planned) {
    const PlannedCase *partner = g_hash_table_lookup(measuring->chosen, planned);
    bool pairs =
        !planned->skip && partner && !partner->skip &&
        executor_of(recipe_kind(&planned->kernel)) == executor_of(recipe_kind(&partner->kernel));
    return pairs ? JOB_CHECK : JOB_TIME;
}

static bool check_old_problem(DeviceSlot *slot, void *cases, void *context, GError **error) {
    const Measuring *measuring = context;
    ProblemMemory memory = {0};
    FOR_EACH (const PlannedCase, planned, (GPtrArray *)cases) {
        CaseOrder order = {SIDE_OLD, planned, job_for_old_case(measuring, planned), WORK_OLD_CASE,
                           &memory};
        CaseRows rows;
        if (!do_case(measuring->sweep, slot, order, &rows, error))
            return false;
        sweep_keep_result(measuring->sweep, SIDE_OLD, rows.result);
        progress_step(slot->progress);
    }
    return true;
}

bool check_old_side(Sweep *sweep, GPtrArray *slots, GError **error) {
    Side *side = &sweep->sides[SIDE_OLD];
    FOR_EACH (Environment, environment, sweep->run->environments)
        run_add_environment(side->run, environment);
    g_autoptr(GHashTable) chosen = rows_by_case(sweep->sides[SIDE_NEW].chosen);
    g_autoptr(GPtrArray) problems = rows_in_problems(side->chosen);
    if (!share_among_devices(
            slots, problems,
            &(DeviceJob){check_old_problem, .context = &(Measuring){sweep, chosen}}, error))
        return false;
    side_index(side);
    return find_absentees(sweep, NULL, error);
}

// A pair is the only timing that the case of a built old side gets.
static void adopt_old_time(const Sweep *sweep, const PlannedCase *planned,
                           const Comparison *comparison) {
    const Side *side = &sweep->sides[SIDE_OLD];
    Result *old = side_result(side, &planned->key);
    if (side_is_built(side) && comparison->method != METHOD_NONE && !result_is_timed(old)) {
        old->time = comparison->base;
        roofs_rate(&sweep->roofs, planned, old);
    }
}

// Adds the rows to `results` and `comparisons` too.
static bool measure_cases(Sweep *sweep, DeviceSlot *slot, GPtrArray *cases, GPtrArray *results,
                          GPtrArray *comparisons, GError **error) {
    ProblemMemory memory = {0};
    FOR_EACH (const PlannedCase, planned, cases) {
        CaseRows rows;
        if (!do_case(sweep, slot,
                     (CaseOrder){SIDE_NEW, planned, sweep->settings->job, WORK_CASE, &memory},
                     &rows, error))
            return false;
        sweep_keep_result(sweep, SIDE_NEW, rows.result);
        g_ptr_array_add(results, rows.result);
        if (rows.comparison) {
            sweep_keep_comparison(sweep, rows.comparison);
            g_ptr_array_add(comparisons, rows.comparison);
            adopt_old_time(sweep, planned, rows.comparison);
        }
        progress_step(slot->progress);
    }
    return true;
}

static bool judge_problem(Sweep *sweep, DeviceSlot *slot, GPtrArray *news, GPtrArray *cases,
                          GError **error) {
    g_autoptr(GPtrArray) olds = g_ptr_array_new();
    FOR_EACH (const Comparison, comparison, cases) {
        Result *old = side_result(&sweep->sides[SIDE_OLD], &comparison->key);
        if (old && !g_hash_table_contains(sweep->succeeded_elsewhere, old))
            g_ptr_array_add(olds, old);
    }
    g_autoptr(Problem) problem = problem_new(olds, news, cases);
    const Entry *done = journal_recall(sweep->journal, WORK_PROBLEM, &problem->key);
    Comparison *best = done ? g_memdup2(done->comparison, sizeof *best)
                            : compare_best(sweep, slot, problem, error);
    if (!best)
        return false;
    sweep_keep_problem(sweep, best);
    if (done || problem_follows_cases(problem))
        return true;
    return sweep_record(sweep, slot, &(Entry){problem->key, WORK_PROBLEM, .comparison = best},
                        error);
}

static bool measure_problem(DeviceSlot *slot, void *key, void *context, GError **error) {
    const Measuring *measuring = context;
    GPtrArray *planned = g_hash_table_lookup(measuring->chosen, key);
    GPtrArray *absent = g_hash_table_lookup(measuring->absent, key);
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    if (planned && !measure_cases(measuring->sweep, slot, planned, results, cases, error))
        return false;
    for (guint i = 0; absent && i < absent->len; i++) {
        Comparison *comparison = g_memdup2(absent->pdata[i], sizeof(Comparison));
        sweep_keep_comparison(measuring->sweep, comparison);
        g_ptr_array_add(cases, comparison);
    }
    return !cases->len || judge_problem(measuring->sweep, slot, results, cases, error);
}

bool measure_new_side(Sweep *sweep, GPtrArray *slots, GError **error) {
    Side *side = &sweep->sides[SIDE_NEW];
    // A check has no verdicts.
    if (sweep->settings->job != JOB_TIME)
        g_ptr_array_set_size(sweep->absentees, 0);
    g_autoptr(GHashTable) chosen = rows_by_problem(side->chosen);
    g_autoptr(GHashTable) absent = rows_by_problem(sweep->absentees);
    g_autoptr(GPtrArray) problems = first_row_of_each_problem(side->chosen, sweep->absentees);
    if (!share_among_devices(
            slots, problems,
            &(DeviceJob){measure_problem, .context = &(Measuring){sweep, chosen, absent}}, error))
        return false;
    side_index(side);
    return check_sides_are_apart(sweep, error);
}
