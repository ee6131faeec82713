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

static void raise_bound(Gate *gate, const Comparison *comparison) {
    Bound *bound = &gate->paired_bound;
    if (comparison->at_timer_floor)
        bound = &gate->floor_bound;
    else if (comparison->method == METHOD_STORED)
        bound = &gate->stored_bound;
    bound->count++;
    bound->most_pct = fmax(bound->most_pct, comparison->change_high_pct);
    bound->most_ns = fmax(bound->most_ns, comparison->change_high_pct / 100 * comparison->base.ns);
}

static void count_comparison(const Comparison *comparison, guint *verdicts, Gate *gate) {
    if (comparison->known_failure)
        return;
    verdicts[comparison->verdict]++;
    gate->compared += comparison->method != METHOD_NONE;
    gate->stored += comparison->method == METHOD_STORED;
    gate->environment += comparison->cause == CAUSE_ENVIRONMENT;
    gate->identical += comparison->method == METHOD_IDENTICAL;
    gate->too_uncertain += comparison->too_uncertain;
    gate->other_outputs += comparison->cause == CAUSE_OUTPUT;
    if (comparison->method == METHOD_PAIRED || comparison->method == METHOD_STORED)
        raise_bound(gate, comparison);
}

static guint count_of(const Gate *gate, Verdict verdict) {
    return gate->cases[verdict] + gate->problems[verdict];
}

typedef struct {
    bool has_removed, has_added, has_compared;
} Coverage;

static void add_coverage(Coverage *coverage, const char *suite, GPtrArray *comparisons) {
    FOR_EACH (const Comparison, each, comparisons) {
        if (each->key.suite != suite)
            continue;
        coverage->has_compared |= each->method != METHOD_NONE;
        coverage->has_removed |= each->verdict == VERDICT_REMOVED && !each->known_failure;
        coverage->has_added |= each->verdict == VERDICT_ADDED && !each->known_failure;
    }
}

// Beside other suites, a loss would pass in one whose cases all got new names, or whose old side
// does not build.
static const char *find_uncompared_suite(const Run *run) {
    FOR_EACH (SuiteInfo, suite, run->suites) {
        Coverage coverage = {0};
        add_coverage(&coverage, suite->name, run->comparisons);
        add_coverage(&coverage, suite->name, run->problems);
        bool had_to_compare = suite->on_both_sides ? coverage.has_added || coverage.has_removed
                                                   : coverage.has_added && coverage.has_removed;
        if (had_to_compare && !coverage.has_compared)
            return suite->name;
    }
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
    // What depends on the whole run is for `merge` to judge.
    if (run->shard)
        gate.nothing_done = false;
    else if (count_of(&gate, VERDICT_REMOVED) || count_of(&gate, VERDICT_ADDED))
        gate.uncompared_suite = find_uncompared_suite(run);

    bool lost_coverage = gate.failed || gate.uncompared_suite || count_of(&gate, VERDICT_BROKEN) ||
                         count_of(&gate, VERDICT_MISSING) || count_of(&gate, VERDICT_INCOMPARABLE);
    if (count_of(&gate, VERDICT_REGRESSED))
        gate.exit_code = EXIT_REGRESSED;
    else if (lost_coverage || gate.suites_without_base || gate.nothing_done || gate.too_uncertain ||
             !run->complete)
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
