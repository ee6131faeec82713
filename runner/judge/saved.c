#include "judge/saved.h"

#include "judge/policy.h"
#include "judge/problem.h"
#include "model/output_sample.h"

// With this many identical kernels, their scatter shows how much the machine moved.
enum { ENOUGH_WITNESSES = 3 };

static void judge_times(Comparison *comparison, Side old, Side new, double threshold_pct,
                        double noise_pct) {
    if (judge_by_status(comparison, old, new)) {
        if (old.result && old.result->status == STATUS_BUILT &&
            new.result->status == STATUS_BUILT) {
            comparison->note = NULL;
            judge_code(comparison, old, new);
        }
        return;
    }
    if (!isnan(threshold_pct))
        comparison->threshold_pct = threshold_pct;
    if (!result_is_timed(old.result) || !result_is_timed(new.result)) {
        comparison->verdict = VERDICT_INCOMPARABLE;
        comparison->note = "one side was not timed";
    } else if (same_kernel(old, new)) {
        judge_identical(comparison, new.result);
        note_drift(comparison, old, new.environment, new.result->time.ns);
    } else {
        judge_stored(comparison, old.result, new.result->time, noise_pct);
    }
}

void judge_saved_case(Comparison *comparison, Side old, Side new, double threshold_pct,
                      double noise_pct) {
    judge_times(comparison, old, new, threshold_pct, noise_pct);
    const char *difference =
        old.result && old.result->buffers == new.result->buffers
            ? output_sample_difference(old.result->output_sample, new.result->output_sample)
            : NULL;
    if (difference)
        judge_other_output(comparison, difference);
}

static double noise_between(const Run *base, const Run *new, GHashTable *old_rows) {
    // Imported files have a wide threshold in place of a measure of noise.
    if (new->imported)
        return 0;
    g_autofree double *moves = g_new(double, new->results->len + 1);
    int count = 0;
    FOR_EACH (Result, result, new->results) {
        Side old = side_of(base, g_hash_table_lookup(old_rows, result)), now = side_of(new, result);
        if (result_is_timed(old.result) && result_is_timed(result) && same_kernel(old, now) &&
            !why_incomparable(old, now))
            moves[count++] = 100 * expm1(fabs(log(result->time.ns / old.result->time.ns)));
    }
    sort_numbers(moves, count);
    const Environment *environment = run_first_environment(new);
    double usual = policy_for(environment ? environment->kind : NULL).stored_noise_pct;
    return count >= ENOUGH_WITNESSES ? fmax(usual, moves[count * 9 / 10]) : usual;
}

typedef struct {
    Run *base, *new;
    GHashTable *old_rows;
    double threshold_pct, noise_pct;
} Judging;

static void judge_present(const Judging *judging) {
    FOR_EACH (Result, result, judging->new->results) {
        if (result->status == STATUS_SKIPPED)
            continue;
        Comparison *comparison = comparison_new(&result->key);
        g_ptr_array_add(judging->new->comparisons, comparison);
        judge_saved_case(comparison,
                         side_of(judging->base, g_hash_table_lookup(judging->old_rows, result)),
                         side_of(judging->new, result), judging->threshold_pct, judging->noise_pct);
    }
}

// Without the suite, a row from a wider level than the new run's cannot be called dropped.
static void judge_absentees(const Judging *judging, const Filter *scope) {
    Run *new = judging->new;
    g_autoptr(GHashTable) new_rows = rows_by_case(new->results);
    g_autoptr(GHashTable) living = rows_by_problem(new->comparisons);
    FOR_EACH (Result, old, judging->base->results) {
        const Result *now = g_hash_table_lookup(new_rows, old);
        bool left_out =
            !now && (((new->shard || new->shapes) && !g_hash_table_contains(living, old)) ||
                     (new->job != JOB_BASELINE && old->level > new->level) ||
                     !filter_matches_key(scope, &old->key));
        if (old->status == STATUS_SKIPPED || (now && now->status != STATUS_SKIPPED) || left_out)
            continue;
        Comparison *comparison = comparison_new(&old->key);
        g_ptr_array_add(new->comparisons, comparison);
        judge_absent(comparison, old, now ? now->note : NULL, g_hash_table_contains(living, old),
                     false);
    }
}

static Comparison *judge_problem(const Judging *judging, const Problem *problem) {
    const Result *old = problem->olds->len ? problem->olds->pdata[0] : NULL,
                 *new = problem->news->len ? problem->news->pdata[0] : NULL;
    Comparison *comparison = problem_comparison(problem, old, new);
    if (problem_is_own_comparison(comparison)) {
        Result old_best = *old, new_best = *new;
        old_best.resolved_config = old->key.config;
        new_best.resolved_config = new->key.config;
        judge_saved_case(comparison, side_of(judging->base, &old_best),
                         side_of(judging->new, &new_best), judging->threshold_pct,
                         judging->noise_pct);
    }
    problem_conclude(comparison, problem->cases);
    return comparison;
}

static void judge_problems(const Judging *judging) {
    g_autoptr(GHashTable) olds = rows_by_problem(judging->base->results);
    g_autoptr(GHashTable) news = rows_by_problem(judging->new->results);
    g_autoptr(GHashTable) cases = rows_by_problem(judging->new->comparisons);
    GHashTableIter each;
    g_hash_table_iter_init(&each, cases);
    for (void *key, *group; g_hash_table_iter_next(&each, &key, &group);) {
        g_autoptr(Problem) problem =
            problem_new(g_hash_table_lookup(olds, key), g_hash_table_lookup(news, key), group);
        g_ptr_array_add(judging->new->problems, judge_problem(judging, problem));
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

bool judge_saved_runs(Run *base, Run *new, const Filter *filter, double threshold_pct,
                      GError **error) {
    g_autoptr(Filter) scope = new->filter ? filter_parse(new->filter, error) : NULL;
    if (new->filter && !scope)
        return false;
    FOR_EACH (SuiteInfo, suite, new->suites) {
        run_adopt_names(base, suite);
        suite->base = run_suite(base, suite->name) ? base->folder : NULL;
        suite->base_date = run_oldest_date(base);
        suite->first_baseline = suite->on_both_sides = false;
    }
    FOR_EACH (SuiteInfo, suite, base->suites) {
        bool lost = !run_suite(new, suite->name);
        SuiteInfo *named = run_add_suite(new, suite);
        named->base = lost ? base->folder : named->base;
    }
    if (filter) {
        keep_matching(base, filter);
        keep_matching(new, filter);
    }
    new->versus = VERSUS_SAVED;
    new->complete &= base->complete;
    g_ptr_array_set_size(new->comparisons, 0);
    g_ptr_array_set_size(new->problems, 0);

    g_autoptr(GHashTable) old_rows = rows_by_case(base->results);
    Judging judging = {base, new, old_rows, threshold_pct, noise_between(base, new, old_rows)};
    judge_present(&judging);
    judge_absentees(&judging, scope);
    judge_problems(&judging);
    case_rows_sort(new->comparisons);
    case_rows_sort(new->problems);
    return true;
}
