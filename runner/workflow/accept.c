#include "workflow/accept.h"

#include "base/text.h"
#include "judge/policy.h"
#include "judge/problem.h"
#include "judge/saved.h"
#include "store/baseline.h"

#include <stdio.h>

// One baseline's change, worked out before any is saved.
typedef struct {
    const Run *run;
    const Acceptance *acceptance;
    const SuiteInfo *suite;
    GHashTable *comparisons; // the run's, if it was compared with a baseline
    GHashTable *kernels;     // the run's, that any of its baselines may need
    Run *baseline;
    GHashTable *rows;
    GHashTable *problems; // of the rows that it had before
    guint selected, taken, pruned, undeclared, left_out;
} Update;

static void update_free(Update *update) {
    g_clear_pointer(&update->baseline, run_free);
    g_clear_pointer(&update->rows, g_hash_table_unref);
    g_clear_pointer(&update->problems, g_hash_table_unref);
    g_free(update);
}

// The run's own verdict holds only while the baseline still has the row that it was compared with.
static Comparison verdict_on(const Update *update, const Result *old, const Result *result) {
    const Comparison *own = g_hash_table_lookup(update->comparisons, result);
    if (own &&
        (old ? own->base_kernel == old->kernel && own->verdict != VERDICT_ADDED
             : own->verdict == VERDICT_ADDED || (own->cause == CAUSE_OUTPUT && !own->base_kernel)))
        return *own;
    g_autofree Comparison *stored = comparison_new(&result->key);
    SideRow fresh = side_row(update->run, result);
    judge_saved_case(stored, side_row(update->baseline, old), fresh, NAN,
                     policy_for(fresh.environment->kind).stored_noise_pct);
    const Result *agreeing;
    const char *difference =
        stored->verdict == VERDICT_ADDED
            ? difference_from_old_configs(g_hash_table_lookup(update->problems, result), result,
                                          &agreeing)
            : NULL;
    if (difference)
        judge_other_output(stored, difference);
    return *stored;
}

static void stamp(Update *update, Result *row, const Result *result) {
    row->environment =
        run_add_environment(update->baseline, run_environment(update->run, result->environment));
    row->accepted = timestamp_now();
    row->reason = update->acceptance->reason;
    update->taken++;
}

static void take_row(Update *update, Result *old, const Result *result) {
    Result *row = old ? old : g_new(Result, 1);
    if (!old)
        g_ptr_array_add(update->baseline->results, row);
    *row = *result;
    stamp(update, row, result);
}

static void renew_time(Update *update, Result *old, const Result *result,
                       const Comparison *comparison) {
    const Comparison *own = g_hash_table_lookup(update->comparisons, result);
    if (!old || !own || own->base_kernel != old->kernel ||
        (comparison->method != METHOD_PAIRED && comparison->method != METHOD_IDENTICAL))
        return;
    Timing time = comparison->base;
    double factor = comparison->cause == CAUSE_ENVIRONMENT ? 1 + comparison->drift_pct / 100 : 1;
    result_retime(
        old, (Timing){time.ns * factor, time.low_ns * factor, time.high_ns * factor, time.samples});
    stamp(update, old, result);
}

static bool check_reason(const Update *update, const Comparison *comparison, GError **error) {
    if (update->acceptance->reason || comparison->known_failure)
        return true;
    if (comparison->cause == CAUSE_OUTPUT)
        return fail(error, "%s: the output of %s changed; to accept that, say why with --reason",
                    comparison->key.suite, comparison->key.id);
    if (comparison->too_uncertain)
        return fail(error,
                    "%s: %s may be up to %.3g%% slower; to accept that, say why with --reason",
                    comparison->key.suite, comparison->key.id, comparison->change_high_pct);
    if (comparison->verdict == VERDICT_REGRESSED)
        return fail(error, "%s: %s regressed by %.1f%%; to accept that, say why with --reason",
                    comparison->key.suite, comparison->key.id, comparison->change_pct);
    return true;
}

static bool consider(Update *update, const Result *result, GError **error) {
    const Acceptance *acceptance = update->acceptance;
    Result *old = g_hash_table_lookup(update->rows, result);
    Comparison comparison = verdict_on(update, old, result);
    bool is_broken = status_is_failure(result->status) || comparison.verdict == VERDICT_BROKEN;
    if (is_broken && !result->known_failure && !acceptance->filter)
        return fail(error,
                    "%s: %s is broken (%s); fix it, mark it as a known_failure, or choose the "
                    "cases to take with --filter",
                    result->key.suite, result->key.id, comparison.note);
    // Only a case that the user names may go from ok to inapplicable.
    if (status_is_failure(result->status) || (is_broken && result->known_failure) ||
        (result->status == STATUS_OK && !result_is_timed(result))) {
        update->left_out++;
        return true;
    }
    if (acceptance->mode == ACCEPT_TIMES) {
        renew_time(update, old, result, &comparison);
        return true;
    }
    if (result->kernel)
        g_hash_table_add(update->kernels, (char *)result->kernel);
    // A row that only stored times could judge is paired from now on.
    bool gains_kernel = old && !old->kernel && result->kernel &&
                        comparison.method == METHOD_STORED && !result->known_failure;
    if (acceptance->mode == ACCEPT_GAINS && comparison.verdict != VERDICT_ADDED &&
        comparison.verdict != VERDICT_IMPROVED && !gains_kernel) {
        // A row of format 1 gets its sample from the first run that passes.
        if (old && !old->output_sample && comparison.method != METHOD_NONE &&
            !result->known_failure)
            old->output_sample = result->output_sample;
        return true;
    }
    if (!check_reason(update, &comparison, error))
        return false;
    take_row(update, old, result);
    return true;
}

static bool in_scope(const Update *update, const CaseKey *key) {
    return key->suite == update->suite->name && filter_matches_key(update->acceptance->filter, key);
}

static void prune(Update *update) {
    g_autoptr(GPtrArray) before = g_steal_pointer(&update->baseline->results);
    update->baseline->results = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (Result, row, before) {
        const Comparison *comparison = g_hash_table_lookup(update->comparisons, row);
        bool gone =
            comparison &&
            (comparison->verdict == VERDICT_MISSING || comparison->verdict == VERDICT_REMOVED) &&
            in_scope(update, &row->key);
        update->selected += gone;
        if (gone && update->acceptance->prune) {
            update->pruned++;
            continue;
        }
        update->undeclared += gone;
        g_ptr_array_add(update->baseline->results, g_memdup2(row, sizeof *row));
    }
}

// Pruning a problem's best config accepts the loss that no case's row shows.
static bool check_problems(const Update *update, GHashTable *touched, GError **error) {
    if (update->run->versus != VERSUS_BASELINE || update->acceptance->mode != ACCEPT_ALL)
        return true;
    FOR_EACH (Comparison, problem, update->run->problems)
        if (problem_is_own_comparison(problem) && g_hash_table_contains(touched, problem) &&
            !check_reason(update, problem, error))
            return false;
    return true;
}

static bool work_out(Update *update, GError **error) {
    const Environment *environment = update->run->environments->pdata[0];
    update->baseline =
        baseline_load(update->acceptance->baselines, update->suite, environment->model, error);
    if (!update->baseline)
        return false;
    update->rows = rows_by_case(update->baseline->results);
    update->problems = rows_by_problem(update->baseline->results);
    g_autoptr(GHashTable) touched = problem_table_new(NULL);
    FOR_EACH (Result, result, update->run->results) {
        if (result->status == STATUS_SKIPPED || !in_scope(update, &result->key))
            continue;
        update->selected++;
        g_hash_table_add(touched, result);
        if (!consider(update, result, error))
            return false;
    }
    FOR_EACH (Comparison, comparison, update->run->comparisons)
        if (update->acceptance->prune && in_scope(update, &comparison->key))
            g_hash_table_add(touched, comparison);
    prune(update);
    return check_problems(update, touched, error);
}

static bool has_rows_to_save(const Update *update) {
    return update->baseline->results->len || update->pruned;
}

static void describe_suite(Update *update) {
    Run *baseline = update->baseline;
    if (update->taken) {
        SuiteInfo now = {update->suite->name, update->suite->file, update->suite->commit,
                         update->suite->toolchain_commit};
        SuiteInfo *kept =
            run_add_suite(baseline, &(SuiteInfo){.name = now.name,
                                                 .problem_names = update->suite->problem_names,
                                                 .config_names = update->suite->config_names});
        now.software = update->suite->software;
        now.problem_names = kept->problem_names;
        now.config_names = kept->config_names;
        *kept = now;
    }
}

static void print_update(const Update *update) {
    printf("%s %s %s %s",
           update->acceptance->mode == ACCEPT_TIMES ? "Renewed the times of" : "Accepted",
           text_count(update->taken, "case"),
           update->acceptance->mode == ACCEPT_TIMES ? "in" : "into", update->baseline->folder);
    if (update->pruned)
        printf("; pruned %u", update->pruned);
    if (update->left_out)
        printf("; left out %u that failed", update->left_out);
    if (update->undeclared)
        printf("; kept %u that the suite no longer declares (accept --prune drops them)",
               update->undeclared);
    printf(".\n");
}

static bool check_run(const Run *run, const Acceptance *acceptance, GError **error) {
    if (run->job != JOB_TIME || !run->environments->len)
        return fail(error, "%s holds no run with times; accept the folder of a perfsweep run",
                    run->folder);
    if (!run->complete && !acceptance->filter)
        return fail(error,
                    "%s was not finished; finish it, or choose the cases to take with --filter",
                    run->folder);
    if ((run->shard || run->tunes) && !acceptance->filter)
        return fail(error,
                    run->shard ? "%s is one shard of a run; merge the shards, or choose the cases "
                                 "to take with --filter"
                               : "%s is from tune, which times most configs only roughly; accept a "
                                 "run, or choose the cases to take with --filter",
                    run->folder);
    if (run->versus != VERSUS_BASELINE && (acceptance->prune || acceptance->mode == ACCEPT_TIMES))
        return fail(error,
                    "%s was not compared with the baseline, which --prune and --environment need; "
                    "make a plain run first",
                    run->folder);
    if (run->versus == VERSUS_BASELINE && !acceptance->baselines &&
        path_absolute(baseline_root(run->baselines)) != path_absolute(baseline_root(NULL)))
        return fail(error,
                    "%s was run with --baselines %s; say with --baselines where to accept it",
                    run->folder, text_shell_word(run->baselines));
    return filter_check_names(acceptance->filter, run_value_names(run), error);
}

bool accept_run(const Run *run, const Acceptance *acceptance, GError **error) {
    if (!check_run(run, acceptance, error))
        return false;
    g_autoptr(GHashTable) comparisons =
        run->versus == VERSUS_BASELINE ? rows_by_case(run->comparisons) : case_table_new();
    g_autoptr(GPtrArray) updates = g_ptr_array_new_with_free_func((GDestroyNotify)update_free);
    g_autoptr(GHashTable) kernels = g_hash_table_new(NULL, NULL);
    g_autoptr(FileLock) lock = baselines_lock(acceptance->baselines, error);
    if (!lock)
        return false;
    guint selected = 0, taken = 0;
    FOR_EACH (SuiteInfo, suite, run->suites) {
        Update *update =
            g_memdup2(&(Update){run, acceptance, suite, comparisons, kernels}, sizeof(Update));
        g_ptr_array_add(updates, update);
        if (!work_out(update, error))
            return false;
        selected += update->selected;
        taken += update->taken + update->pruned;
    }
    if (!taken && acceptance->mode != ACCEPT_GAINS)
        return fail(error, "%s has no case to accept%s", run->folder,
                    selected ? ": the chosen ones failed or were not replayed"
                             : "; check --filter");
    g_autoptr(GPtrArray) baselines = g_ptr_array_new();
    FOR_EACH (Update, update, updates) {
        describe_suite(update);
        if (has_rows_to_save(update))
            g_ptr_array_add(baselines, update->baseline);
    }
    if (!baselines_save(acceptance->baselines, baselines, run->folder, kernels, error))
        return false;
    FOR_EACH (Update, update, updates)
        if (has_rows_to_save(update))
            print_update(update);
    return true;
}
