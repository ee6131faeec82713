#include "judge/gate.h"

#include "judge/problem.h"

static void count_results(const Run *run, Gate *gate) {
    FOR_EACH (Result, result, run->results) {
        bool has_failed = status_is_failure(result->status);
        gate->statuses[result->status]++;
        gate->failed += has_failed && !result->known_failure;
        gate->known_failures += has_failed && result->known_failure;
        gate->now_passing += result->status == STATUS_OK && result->known_failure;
    }
}

static void count_comparison(const Comparison *comparison, guint *verdicts, Gate *gate) {
    if (comparison->known_failure)
        return;
    verdicts[comparison->verdict]++;
    gate->compared += comparison->method != METHOD_NONE;
    gate->stored += comparison->method == METHOD_STORED;
    gate->environment += comparison->cause == CAUSE_ENVIRONMENT;
}

static guint count_of(const Gate *gate, Verdict verdict) {
    return gate->cases[verdict] + gate->problems[verdict];
}

// Cases that all got new names are removed and added, and a loss would pass among other suites.
static const char *find_renamed_suite(const Run *run) {
    enum { LOST = 1, GAINED = 2, COMPARED = 4 };
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *lists[] = {run->comparisons, run->problems};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH (Comparison, each, lists[i]) {
            guint marks = GPOINTER_TO_UINT(g_hash_table_lookup(seen, each->key.suite));
            marks |= each->method != METHOD_NONE        ? COMPARED
                     : each->verdict == VERDICT_REMOVED ? LOST
                     : each->verdict == VERDICT_ADDED   ? GAINED
                                                        : 0;
            g_hash_table_insert(seen, (char *)each->key.suite, GUINT_TO_POINTER(marks));
        }
    }
    FOR_EACH (SuiteInfo, suite, run->suites)
        if (GPOINTER_TO_UINT(g_hash_table_lookup(seen, suite->name)) == (LOST | GAINED))
            return suite->name;
    return NULL;
}

Gate gate_of(const Run *run) {
    Gate gate = {0};
    count_results(run, &gate);
    FOR_EACH (Comparison, comparison, run->comparisons)
        count_comparison(comparison, gate.cases, &gate);
    FOR_EACH (Comparison, comparison, run->problems)
        if (problem_is_own_comparison(comparison))
            count_comparison(comparison, gate.problems, &gate);

    bool must_compare = false;
    FOR_EACH (SuiteInfo, suite, run->suites) {
        bool expects_base = run->versus != VERSUS_NOTHING && !suite->first_baseline;
        must_compare |= expects_base;
        gate.suites_without_base += expects_base && !suite->base;
    }
    gate.nothing_done =
        must_compare ? !gate.compared : !gate.statuses[STATUS_OK] && !gate.statuses[STATUS_BUILT];
    gate.too_many_inconclusive = 4 * count_of(&gate, VERDICT_INCONCLUSIVE) > gate.compared;
    // What depends on the whole run is for `merge` to judge.
    if (run->shard)
        gate.nothing_done = gate.too_many_inconclusive = false;
    else if (count_of(&gate, VERDICT_REMOVED))
        gate.renamed_suite = find_renamed_suite(run);

    bool lost_coverage = gate.failed || gate.renamed_suite || count_of(&gate, VERDICT_BROKEN) ||
                         count_of(&gate, VERDICT_MISSING) || count_of(&gate, VERDICT_INCOMPARABLE);
    if (count_of(&gate, VERDICT_REGRESSED))
        gate.exit_code = EXIT_REGRESSED;
    else if (lost_coverage || gate.suites_without_base || gate.nothing_done ||
             gate.too_many_inconclusive || !run->complete)
        gate.exit_code = EXIT_CANNOT_SAY;
    return gate;
}

guint mean_change(GPtrArray *comparisons, Change *mean) {
    guint count = 0;
    double sum = 0, independent = 0, shared = 0;
    FOR_EACH (Comparison, each, comparisons) {
        double centre = log1p(each->change_pct / 100),
               margin = log1p(each->change_high_pct / 100) - centre;
        if (each->known_failure || !isfinite(centre) || !isfinite(margin))
            continue;
        count++;
        sum += centre;
        // What moves a stored time moves every case of the run alike, and does not average out.
        if (each->method == METHOD_PAIRED && each->cause != CAUSE_ENVIRONMENT)
            independent += margin * margin;
        else
            shared += margin;
    }
    double margin = sqrt(independent) + shared;
    if (count)
        *mean = (Change){expm1(sum / count), expm1((sum - margin) / count),
                         expm1((sum + margin) / count)};
    return count;
}

guint median_drift(GPtrArray *comparisons, double *drift_pct) {
    g_autofree double *drifts = g_new(double, comparisons->len + 1);
    guint count = 0;
    FOR_EACH (Comparison, each, comparisons)
        if (isfinite(each->drift_pct))
            drifts[count++] = each->drift_pct;
    sort_numbers(drifts, (int)count);
    *drift_pct = count ? (drifts[(count - 1) / 2] + drifts[count / 2]) / 2 : NAN;
    return count;
}
