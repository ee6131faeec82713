#include "report/summary.h"

#include "judge/problem.h"
#include "judge/verdict.h"
#include "report/wording.h"

static int by_size_of_change(const void *a, const void *b) {
    double first = fabs((*(const Comparison *const *)a)->change_pct),
           second = fabs((*(const Comparison *const *)b)->change_pct);
    return (first < second) - (first > second);
}

static void add_trouble(Summary *summary, const CaseKey *key, const char *label, const char *note) {
    const Result *result = g_hash_table_lookup(summary->results, key);
    g_ptr_array_add(
        summary->troubles,
        g_memdup2(&(Trouble){*key, label, note, result ? result->log : NULL}, sizeof(Trouble)));
}

// One that shows no loss is only counted: among stored times there are many.
static void add_doubt(Summary *summary, const Comparison *each) {
    if (!shows_no_loss(each))
        add_trouble(summary, &each->key, VERDICT_NAMES[each->verdict],
                    intern_printf("%s %s, against a threshold of %.3g%%%s",
                                  words_change(each->change_pct), words_interval(each),
                                  each->threshold_pct,
                                  each->too_uncertain ? ", which is too uncertain to pass" : ""));
}

static void add_verdicts(Summary *summary, GPtrArray *comparisons, Verdict verdict) {
    FOR_EACH (Comparison, each, comparisons) {
        if (each->verdict != verdict || each->known_failure ||
            (comparisons == summary->run->problems && !problem_is_own_comparison(each)))
            continue;
        const Result *result = g_hash_table_lookup(summary->results, each);
        if (verdict == VERDICT_REGRESSED || verdict == VERDICT_IMPROVED)
            g_ptr_array_add(
                verdict == VERDICT_REGRESSED ? summary->regressions : summary->improvements, each);
        else if (verdict == VERDICT_INCONCLUSIVE)
            add_doubt(summary, each);
        else if (each->cause == CAUSE_OUTPUT && each->method != METHOD_NONE)
            add_trouble(summary, &each->key, VERDICT_NAMES[verdict],
                        intern_printf("%s; %s, %s", each->note, words_times(each),
                                      words_change(each->change_pct)));
        else if (!result || !status_is_failure(result->status))
            add_trouble(summary, &each->key, VERDICT_NAMES[verdict], each->note);
    }
}

static void collect_rows(Summary *summary) {
    const Run *run = summary->run;
    FOR_EACH (Result, result, run->results)
        if (status_is_failure(result->status) && !result->known_failure)
            add_trouble(summary, &result->key, STATUS_NAMES[result->status], result->note);
    for (Verdict verdict = VERDICT_REGRESSED; verdict <= VERDICT_IMPROVED; verdict++) {
        add_verdicts(summary, run->comparisons, verdict);
        add_verdicts(summary, run->problems, verdict);
    }
    FOR_EACH (Result, result, run->results) {
        if (result->known_failure && result->status == STATUS_OK)
            add_trouble(summary, &result->key, "now passes",
                        intern_printf("remove it from known_failure (%s)", result->known_failure));
        else if (result->known_failure && status_is_failure(result->status))
            add_trouble(summary, &result->key, "known failure",
                        intern_printf("%s; %s: %s", result->known_failure,
                                      STATUS_NAMES[result->status], result->note));
    }
    FOR_EACH (Comparison, each, run->comparisons)
        if (each->method == METHOD_CODE && each->verdict == VERDICT_UNCHANGED)
            g_ptr_array_add(summary->rebuilt, each);
    g_ptr_array_sort(summary->regressions, by_size_of_change);
    g_ptr_array_sort(summary->improvements, by_size_of_change);
}

Summary *summary_new(const Run *run) {
    Summary *summary = g_new(Summary, 1);
    *summary = (Summary){
        .run = run,
        .gate = gate_of(run),
        .notes = g_ptr_array_new(),
        .regressions = g_ptr_array_new(),
        .improvements = g_ptr_array_new(),
        .rebuilt = g_ptr_array_new(),
        .yardsticks = g_ptr_array_new(),
        .troubles = g_ptr_array_new_with_free_func(g_free),
        .results = rows_by_case(run->results),
    };
    collect_rows(summary);
    summary->headline = summary_headline(summary);
    summary_add_notes(summary);
    return summary;
}

void summary_free(Summary *summary) {
    g_ptr_array_unref(summary->notes);
    g_ptr_array_unref(summary->regressions);
    g_ptr_array_unref(summary->improvements);
    g_ptr_array_unref(summary->troubles);
    g_ptr_array_unref(summary->yardsticks);
    g_ptr_array_unref(summary->rebuilt);
    g_clear_pointer(&summary->known, g_hash_table_unref);
    g_hash_table_unref(summary->results);
    g_free(summary);
}
