#include "judge/saved.h"

#include "judge/policy.h"
#include "judge/problem.h"

// With this many identical kernels, their scatter shows how much the machine moved.
enum { ENOUGH_WITNESSES = 3 };

static void judge_times(Comparison *comparison, SideRow old, SideRow fresh, double threshold_pct,
                        double noise_pct) {
    if (judge_by_status(comparison, old, fresh)) {
        if (old.result && old.result->status == STATUS_BUILT &&
            fresh.result->status == STATUS_BUILT) {
            comparison->note = NULL;
            judge_code(comparison, old, fresh);
        }
        return;
    }
    if (!isnan(threshold_pct))
        comparison->threshold_pct = threshold_pct;
    if (!result_is_timed(old.result) || !result_is_timed(fresh.result)) {
        comparison->verdict = VERDICT_INCOMPARABLE;
        comparison->note = "one side was not timed";
    } else if (best_method(old, fresh) == METHOD_IDENTICAL) {
        judge_identical(comparison, fresh.result);
        note_drift(comparison, old, fresh.environment, fresh.result->time.ns);
    } else {
        judge_stored(comparison, old.result, fresh.result->time, noise_pct);
    }
}

void judge_saved_case(Comparison *comparison, SideRow old, SideRow fresh, double threshold_pct,
                      double noise_pct) {
    judge_times(comparison, old, fresh, threshold_pct, noise_pct);
    const char *difference = output_difference(old.result, fresh.result);
    if (difference)
        judge_other_output(comparison, difference);
}

static double noise_between(const Run *base, const Run *fresh, GHashTable *old_rows) {
    // Imported files have a wide threshold in place of a measure of noise.
    if (fresh->imported)
        return 0;
    g_autofree double *moves = g_new(double, fresh->results->len + 1);
    int count = 0;
    FOR_EACH (Result, result, fresh->results) {
        SideRow old = side_row(base, g_hash_table_lookup(old_rows, result)),
                now = side_row(fresh, result);
        if (result_is_timed(old.result) && result_is_timed(result) && same_kernel(old, now) &&
            !why_incomparable(old, now))
            moves[count++] = 100 * expm1(fabs(log(result->time.ns / old.result->time.ns)));
    }
    sort_numbers(moves, count);
    const Environment *environment = run_first_environment(fresh);
    double usual = policy_for(environment ? environment->kind : NULL).stored_noise_pct;
    return count >= ENOUGH_WITNESSES ? fmax(usual, moves[count * 9 / 10]) : usual;
}

typedef struct {
    Run *base, *fresh;
    GHashTable *old_rows;
    double threshold_pct, noise_pct;
} Judging;

static void judge_present(const Judging *judging) {
    FOR_EACH (Result, result, judging->fresh->results) {
        if (result->status == STATUS_SKIPPED)
            continue;
        Comparison *comparison = comparison_new(&result->key);
        g_ptr_array_add(judging->fresh->comparisons, comparison);
        judge_saved_case(
            comparison, side_row(judging->base, g_hash_table_lookup(judging->old_rows, result)),
            side_row(judging->fresh, result), judging->threshold_pct, judging->noise_pct);
    }
}

// Without the suite, a row from a wider level than the new run's cannot be called dropped.
static void judge_absentees(const Judging *judging, const Filter *scope) {
    Run *fresh = judging->fresh;
    g_autoptr(GHashTable) new_rows = rows_by_case(fresh->results);
    g_autoptr(GHashTable) living = rows_by_problem(fresh->comparisons);
    FOR_EACH (Result, old, judging->base->results) {
        const Result *now = g_hash_table_lookup(new_rows, old);
        bool left_out =
            !now && (((fresh->shard || fresh->shapes) && !g_hash_table_contains(living, old)) ||
                     (fresh->job != JOB_BASELINE && old->level > fresh->level) ||
                     !filter_matches_key(scope, &old->key));
        if (old->status == STATUS_SKIPPED || (now && now->status != STATUS_SKIPPED) || left_out)
            continue;
        Comparison *comparison = comparison_new(&old->key);
        g_ptr_array_add(fresh->comparisons, comparison);
        judge_absent(comparison, old, now ? now->note : NULL, g_hash_table_contains(living, old),
                     false);
    }
}

static Comparison *judge_problem(const Judging *judging, const Problem *problem) {
    const Result *old = problem->olds->len ? problem->olds->pdata[0] : NULL,
                 *fresh = problem->news->len ? problem->news->pdata[0] : NULL;
    Comparison *comparison = problem_comparison(problem, old, fresh);
    if (problem_is_own_comparison(comparison)) {
        Result old_best = as_best_config(old), new_best = as_best_config(fresh);
        judge_saved_case(comparison, side_row(judging->base, &old_best),
                         side_row(judging->fresh, &new_best), judging->threshold_pct,
                         judging->noise_pct);
    }
    problem_conclude(comparison, problem->cases);
    return comparison;
}

static void judge_problems(const Judging *judging) {
    g_autoptr(GHashTable) olds = rows_by_problem(judging->base->results);
    g_autoptr(GHashTable) news = rows_by_problem(judging->fresh->results);
    g_autoptr(GHashTable) cases = rows_by_problem(judging->fresh->comparisons);
    GHashTableIter each;
    g_hash_table_iter_init(&each, cases);
    for (void *key, *group; g_hash_table_iter_next(&each, &key, &group);) {
        g_autoptr(Problem) problem =
            problem_new(g_hash_table_lookup(olds, key), g_hash_table_lookup(news, key), group);
        g_ptr_array_add(judging->fresh->problems, judge_problem(judging, problem));
    }
}

static void keep_matching(Run *run, const Filter *filter) {
    GPtrArray *kept = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (Result, result, run->results)
        if (filter_matches_key(filter, &result->key))
            g_ptr_array_add(kept, g_memdup2(result, sizeof *result));
    g_ptr_array_unref(run->results);
    run->results = kept;
}

bool judge_saved_runs(Run *base, Run *fresh, const Filter *filter, double threshold_pct,
                      GError **error) {
    g_autoptr(Filter) scope = fresh->filter ? filter_parse(fresh->filter, error) : NULL;
    if (fresh->filter && !scope)
        return false;
    FOR_EACH (SuiteInfo, suite, fresh->suites) {
        run_adopt_names(base, suite);
        suite->base = run_suite(base, suite->name) ? base->folder : NULL;
        suite->base_date = run_oldest_date(base);
        suite->first_baseline = suite->on_both_sides = false;
        suite->parameters = suite->base_parameters = suite->borrowed = NULL;
        suite->base_software = suite->base ? run_suite(base, suite->name)->software : NULL;
    }
    FOR_EACH (SuiteInfo, suite, base->suites) {
        bool lost = !run_suite(fresh, suite->name);
        SuiteInfo *named = run_add_suite(fresh, suite);
        named->base = lost ? base->folder : named->base;
    }
    if (filter) {
        keep_matching(base, filter);
        keep_matching(fresh, filter);
    }
    fresh->versus = VERSUS_SAVED;
    fresh->complete &= base->complete;
    g_ptr_array_set_size(fresh->comparisons, 0);
    g_ptr_array_set_size(fresh->problems, 0);

    g_autoptr(GHashTable) old_rows = rows_by_case(base->results);
    Judging judging = {base, fresh, old_rows, threshold_pct, noise_between(base, fresh, old_rows)};
    judge_present(&judging);
    judge_absentees(&judging, scope);
    judge_problems(&judging);
    case_rows_sort(fresh->comparisons);
    case_rows_sort(fresh->problems);
    return true;
}
