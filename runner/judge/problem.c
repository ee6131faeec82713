#include "judge/problem.h"

#include "judge/verdict.h"

static const double CONTENDING_RATIO = 1.2;
enum { MOST_CONTENDERS = 8 };

void *row_of_config(GPtrArray *rows, const char *config) {
    FOR_EACH (CaseKey, row, rows)
        if (row->config == config)
            return row;
    return NULL;
}

void *row_of_problem(GHashTable *rows, const CaseKey *problem, const char *config) {
    g_autoptr(Values) values =
        values_parse(intern_printf("%s%s%s", problem->problem, *config ? " " : "", config), NULL);
    CaseKey key = case_key_new(problem->suite, values, NULL);
    return g_hash_table_lookup(rows, &key);
}

static int compare_times(const void *a, const void *b) {
    double first = (*(const Result *const *)a)->time.ns,
           second = (*(const Result *const *)b)->time.ns;
    return (first > second) - (first < second);
}

static GPtrArray *fastest_first(GPtrArray *rows, GHashTable *cases) {
    GPtrArray *timed = g_ptr_array_new();
    for (guint i = 0; rows && i < rows->len; i++) {
        const Comparison *own = g_hash_table_lookup(cases, rows->pdata[i]);
        if (own && !own->known_failure && result_is_timed(rows->pdata[i]))
            g_ptr_array_add(timed, rows->pdata[i]);
    }
    g_ptr_array_sort(timed, compare_times);
    return timed;
}

CaseKey problem_key(const CaseKey *of_case) {
    return (CaseKey){of_case->suite, of_case->problem, of_case->problem, intern("")};
}

Problem *problem_new(GPtrArray *old_rows, GPtrArray *new_rows, GPtrArray *cases) {
    g_autoptr(GHashTable) by_case = rows_by_case(cases);
    Problem problem = {
        .key = problem_key(cases->pdata[0]),
        .olds = fastest_first(old_rows, by_case),
        .news = fastest_first(new_rows, by_case),
        .cases = cases,
    };
    return g_memdup2(&problem, sizeof problem);
}

void problem_free(Problem *problem) {
    g_ptr_array_unref(problem->olds);
    g_ptr_array_unref(problem->news);
    g_free(problem);
}

guint problem_contenders(GPtrArray *rows) {
    Result **results = (Result **)rows->pdata;
    guint count = 0;
    while (count < MIN(rows->len, MOST_CONTENDERS) &&
           results[count]->time.ns <= CONTENDING_RATIO * results[0]->time.ns)
        count++;
    return count;
}

static bool contenders_are_unchanged(const Problem *problem, GPtrArray *rows) {
    for (guint i = 0; i < problem_contenders(rows); i++) {
        const Comparison *own = row_of_config(problem->cases, ((CaseKey *)rows->pdata[i])->config);
        if (!shows_no_loss(own) || own->verdict == VERDICT_IMPROVED)
            return false;
    }
    return true;
}

bool problem_follows_cases(const Problem *problem) {
    return !problem->olds->len || !problem->news->len ||
           (contenders_are_unchanged(problem, problem->olds) &&
            contenders_are_unchanged(problem, problem->news));
}

Comparison *problem_comparison(const Problem *problem, const Result *old_best,
                               const Result *new_best) {
    Comparison *comparison = comparison_new(&problem->key);
    comparison->base_config = old_best ? old_best->key.config : NULL;
    comparison->new_config = new_best ? new_best->key.config : NULL;
    return comparison;
}

bool problem_is_own_comparison(const Comparison *comparison) {
    return comparison->base_config && comparison->new_config &&
           comparison->base_config != comparison->new_config;
}

static const Comparison *worst_of(GPtrArray *cases) {
    const Comparison *worst = cases->pdata[0];
    FOR_EACH (const Comparison, each, cases)
        if (!each->known_failure && (worst->known_failure || each->verdict < worst->verdict))
            worst = each;
    return worst;
}

void problem_conclude(Comparison *comparison, GPtrArray *cases) {
    const Comparison *source = row_of_config(cases, comparison->new_config);
    if (problem_is_own_comparison(comparison)) {
        // Where both configs have slowed, that they changed places explains nothing.
        bool new_best_lost = source->verdict == VERDICT_REGRESSED && source->cause == CAUSE_KERNEL;
        // While the old best is still there and no slower, the problem cannot have lost.
        source = row_of_config(cases, comparison->base_config);
        bool held = shows_no_loss(source);
        if (new_best_lost && source->verdict == VERDICT_REGRESSED &&
            comparison->verdict == VERDICT_REGRESSED)
            comparison->cause = source->cause;
        if (!held || comparison->verdict == VERDICT_IMPROVED)
            return;
        comparison->new_config = comparison->base_config;
    }
    Comparison concluded = source ? *source : *worst_of(cases);
    concluded.key = comparison->key;
    concluded.base_config = comparison->base_config;
    concluded.new_config = comparison->new_config;
    *comparison = concluded;
}

const char *difference_from_old_configs(GPtrArray *olds, const Result *result,
                                        const Result **agreeing) {
    const char *difference = NULL;
    *agreeing = NULL;
    for (guint i = 0; olds && i < olds->len; i++) {
        const Result *old = olds->pdata[i];
        if (old->status != STATUS_OK || old->buffers != result->buffers || !old->output_sample)
            continue;
        difference = output_difference(old, result);
        if (!difference) {
            *agreeing = old;
            return NULL;
        }
        difference = intern_printf("against the old %s, %s", old->key.config, difference);
    }
    return difference;
}
