#include "pipeline/measuring.h"

#include "pipeline/best_of.h"
#include "pipeline/trial.h"
#include "plan/scope.h"
#include "vcs/lacking.h"

// Most of the other side's cases are timed later, beside their partners. The rest are timed here.
static RunJob job_for_base_case(const Sweep *sweep, const PlannedCase *planned) {
    const PlannedCase *partner = g_hash_table_lookup(sweep->planned, planned);
    bool pairs =
        !planned->skip && partner && !partner->skip &&
        (planned->is_opaque ? sweep_can_alternate(sweep, planned)
                            : build_pool_wait(sweep->pool, planned->build)->self_contained);
    return pairs ? JOB_CHECK : JOB_TIME;
}

static bool check_base_problem(const Station *station, void *planned_cases, void *progress,
                               GError **error) {
    const Sweep *sweep = station->sweep;
    ProblemMemory memory = {0};
    FOR_EACH (PlannedCase, planned, (GPtrArray *)planned_cases) {
        Tried tried;
        if (!try_case_once(station, "base", planned, job_for_base_case(sweep, planned), false,
                           &memory, &tried, error))
            return false;
        sweep_keep(sweep, sweep->base->results, tried.result);
        if (!check_old_result(sweep->old_suite, tried.result, error))
            return false;
        progress_step(progress);
    }
    return true;
}

// The old side's libraries must not be found in the working tree.
static void set_loader_environment(GArray *stations, const Suite *old) {
    bool leads_the_loader = false;
    for (char **setting = old ? old->environment : NULL; setting && *setting; setting++)
        leads_the_loader |= g_str_has_prefix(*setting, "LD_");
    for (guint i = 0; i < stations->len; i++)
        rig_set_environment(g_array_index(stations, Station, i).rig,
                            leads_the_loader ? (const char *const *)old->environment : NULL);
}

bool measure_base_plan(Sweep *sweep, GArray *stations, Progress *progress, GError **error) {
    sweep->base = run_new(sweep->run->folder);
    sweep->base_planned = rows_by_case(sweep->base_plan);
    FOR_EACH (Environment, environment, sweep->run->environments)
        run_add_environment(sweep->base, environment);
    g_autoptr(GPtrArray) problems = rows_in_problems(sweep->base_plan);
    set_loader_environment(stations, sweep->old_suite);
    if (!crew_share(stations, problems, check_base_problem, progress, error))
        return false;
    // In `bisect`, the new side is a revision too.
    set_loader_environment(stations, sweep->suite);
    // The new side's libraries may have the same names as those that the workers have loaded.
    FOR_EACH (Result, result, sweep->base->results)
        for (guint i = 0; result->buffers && !result->kernel && i < stations->len; i++)
            rig_retire_worker(g_array_index(stations, Station, i).rig);
    sweep_index_base(sweep);
    return find_absentees(sweep, NULL, error);
}

// Under --against and --across, a pair is the only timing that the other side's case gets.
static void adopt_base_time(const Sweep *sweep, const PlannedCase *planned,
                            const Comparison *comparison) {
    Result *old = g_hash_table_lookup(sweep->base_rows, planned);
    if (sweep->base_plan && comparison->method != METHOD_NONE && !result_is_timed(old)) {
        old->time = comparison->base;
        roofs_rate(&sweep->roofs, planned, old);
    }
}

static bool measure_cases(const Station *station, GPtrArray *planned_cases, GPtrArray *results,
                          GPtrArray *comparisons, Progress *progress, GError **error) {
    const Sweep *sweep = station->sweep;
    ProblemMemory memory = {0};
    FOR_EACH (PlannedCase, planned, planned_cases) {
        Tried tried;
        if (!try_case_once(station, "case", planned, sweep->settings->job, true, &memory, &tried,
                           error))
            return false;
        g_ptr_array_add(results, sweep_keep(sweep, sweep->run->results, tried.result));
        if (tried.comparison) {
            g_ptr_array_add(comparisons,
                            sweep_keep(sweep, sweep->run->comparisons, tried.comparison));
            adopt_base_time(sweep, planned, tried.comparison);
        }
        progress_step(progress);
    }
    return true;
}

static bool judge_problem(const Station *station, GPtrArray *news, GPtrArray *cases,
                          GError **error) {
    const Sweep *sweep = station->sweep;
    g_autoptr(GPtrArray) olds = g_ptr_array_new();
    FOR_EACH (Comparison, comparison, cases)
        if (sweep_old_row(sweep, &comparison->key) &&
            !g_hash_table_contains(sweep->unrivalled, comparison))
            g_ptr_array_add(olds, (Result *)sweep_old_row(sweep, &comparison->key));
    g_autoptr(Problem) problem = problem_new(olds, news, cases);
    const Entry *done = journal_recall(sweep->journal, "problem", &problem->key);
    Comparison *best =
        done ? g_memdup2(done->comparison, sizeof *best) : compare_best(station, problem, error);
    if (!best)
        return false;
    sweep_keep(sweep, sweep->run->problems, best);
    return done || problem_follows_cases(problem) ||
           station_record(station, &(Entry){problem->key, "problem", .comparison = best}, error);
}

typedef struct {
    GHashTable *planned, *absent; // by problem
    Progress *progress;
} Measuring;

static bool measure_problem(const Station *station, void *key, void *context, GError **error) {
    const Measuring *measuring = context;
    GPtrArray *planned = g_hash_table_lookup(measuring->planned, key),
              *absent = g_hash_table_lookup(measuring->absent, key);
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    if (planned && !measure_cases(station, planned, results, cases, measuring->progress, error))
        return false;
    for (guint i = 0; absent && i < absent->len; i++)
        g_ptr_array_add(cases, sweep_keep(station->sweep, station->sweep->run->comparisons,
                                          g_memdup2(absent->pdata[i], sizeof(Comparison))));
    return !cases->len || judge_problem(station, results, cases, error);
}

bool measure_plan(Sweep *sweep, GArray *stations, Progress *progress, GError **error) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    GPtrArray *absentees =
        sweep->settings->job == JOB_TIME && sweep->base ? sweep->absentees : none;
    g_autoptr(GHashTable) planned = rows_by_problem(sweep->plan);
    g_autoptr(GHashTable) absent = rows_by_problem(absentees);
    g_autoptr(GPtrArray) problems = first_row_of_each_problem(sweep->plan, absentees);
    return crew_share(stations, problems, measure_problem, &(Measuring){planned, absent, progress},
                      error);
}
