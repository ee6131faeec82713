#include "pipeline/drift.h"

#include "execute/device_pool.h"
#include "judge/gate.h"
#include "judge/problem.h"
#include "pipeline/duel.h"

// So many old kernels of a suite speak for the machine.
enum { MOST_WITNESSES = 5 };
// A new kernel that seems to slow the old one must be slower alone this many times running.
enum { TIMINGS_APART = 3 };
// Less drift than this share of the noise is left to the noise.
static const double LEAST_DRIFT_SHARE = 0.5;

static Bout bout_for(const Sweep *sweep, const Comparison *comparison) {
    const PlannedCase *planned = g_hash_table_lookup(sweep->planned, comparison);
    return (Bout){&comparison->key, "alone", rule_for_timing(sweep_allowance(sweep, planned))};
}

static double nearer_to_zero(double first, double second) {
    if (first * second <= 0)
        return 0;
    return fabs(first) < fabs(second) ? first : second;
}

// `old_alone` is the old row with its time in a worker of its own.
static bool time_apart(const Station *station, Comparison *comparison, const Kernel *old_kernel,
                       Result old_alone, GError **error) {
    const Sweep *sweep = station->sweep;
    Bout bout = bout_for(sweep, comparison);
    Kernel new_kernel;
    if (!sweep_case_kernel(sweep, g_hash_table_lookup(sweep->planned, comparison), &new_kernel,
                           error))
        return false;
    Timing fastest = {INFINITY};
    for (int i = 0; i < TIMINGS_APART; i++) {
        Timing before = old_alone.time, after;
        bool ran = (!i || time_alone(station, &bout, "base", old_kernel, &before, error)) &&
                   time_alone(station, &bout, "new", &new_kernel, &after, error);
        rig_retire_worker(station->rig);
        if (!ran)
            return false;
        old_alone.time = before.ns > old_alone.time.ns ? before : old_alone.time;
        fastest = after.ns < fastest.ns ? after : fastest;
        if (!is_clearly_slower(comparison, &old_alone, fastest, sweep->policy.stored_noise_pct))
            return true;
    }
    judge_apart(comparison, &old_alone, fastest, sweep->policy.stored_noise_pct);
    return true;
}

static bool time_old_kernel(const Station *station, Comparison *comparison, GError **error) {
    const Sweep *sweep = station->sweep;
    double noise_pct = sweep->policy.stored_noise_pct;
    SideRow old = side_row(sweep->base, sweep_old_row(sweep, &comparison->key));
    Bout bout = bout_for(sweep, comparison);
    Result alone = *old.result;
    Kernel kernel;
    if (!sweep_old_kernel(sweep, old.result, &kernel, error) ||
        !time_alone(station, &bout, "base", &kernel, &alone.time, error))
        return false;
    double first_drift_pct = comparison->drift_pct;
    note_drift(comparison, old, station->environment, alone.time.ns);
    comparison->drift_pct = nearer_to_zero(first_drift_pct, comparison->drift_pct);
    if (comparison->verdict == VERDICT_REGRESSED)
        return true;
    if (comparison->method == METHOD_PAIRED &&
        is_clearly_slower(comparison, &alone, comparison->base, noise_pct) &&
        !time_apart(station, comparison, &kernel, alone, error))
        return false;
    if (comparison->verdict != VERDICT_REGRESSED)
        judge_environment(comparison, old, station->environment, alone.time, noise_pct);
    return true;
}

static bool examine_one(const Station *station, void *item, void *context G_GNUC_UNUSED,
                        GError **error) {
    Comparison *comparison = item;
    const Entry *done = journal_recall(station->sweep->journal, "drift", &comparison->key);
    if (done) {
        *comparison = *done->comparison;
        return true;
    }
    g_autoptr(FileLock) lock = rig_lock(station->rig, error);
    return lock &&
           (time_old_kernel(station, comparison, error) || absorb_later_fault(comparison, error)) &&
           station_record(station, &(Entry){comparison->key, "drift", .comparison = comparison},
                          error);
}

// Whether its old kernel was much slower than its stored time, and that decides its verdict.
static bool rests_on_drift(const Sweep *sweep, const Comparison *comparison,
                           const Environment *now) {
    SideRow old = side_row(sweep->base, sweep_old_row(sweep, &comparison->key));
    return comparison->verdict != VERDICT_REGRESSED &&
           (comparison->method == METHOD_PAIRED || software_change(old.environment, now)) &&
           is_clearly_slower(comparison, old.result, comparison->base,
                             sweep->policy.stored_noise_pct);
}

typedef struct {
    Session *session;
    GHashTable *results; // by case
    bool needs_witnesses;
    GPtrArray *witnesses; // Comparison
    bool has_fresh_workers;
} Examination;

static const Environment *environment_of(const Examination *examination, const CaseKey *key) {
    return side_row(examination->session->run, g_hash_table_lookup(examination->results, key))
        .environment;
}

static bool examine_sweep(Examination *examination, const Sweep *sweep, GError **error) {
    g_autoptr(GPtrArray) measured = g_ptr_array_new();
    FOR_EACH (Comparison, each, sweep->run->comparisons)
        if (each->key.suite == sweep->suite->info.name && isfinite(each->drift_pct) &&
            !each->known_failure && each->verdict != VERDICT_BROKEN && each->cause != CAUSE_OUTPUT)
            g_ptr_array_add(measured, each);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    FOR_EACH (Comparison, each, measured) {
        bool is_witness = examination->needs_witnesses &&
                          each_index % ((measured->len - 1) / MOST_WITNESSES + 1) == 0;
        if (is_witness)
            g_ptr_array_add(examination->witnesses, each);
        if (is_witness || rests_on_drift(sweep, each, environment_of(examination, &each->key)))
            g_ptr_array_add(chosen, each);
    }
    if (!chosen->len)
        return true;
    if (!examination->has_fresh_workers)
        session_retire_workers(examination->session);
    examination->has_fresh_workers = true;
    g_autoptr(GArray) stations = session_stations(examination->session, sweep);
    g_autoptr(GPtrArray) lists = crew_lists_new(stations);
    FOR_EACH (Comparison, each, chosen)
        crew_list_for(lists, stations, g_hash_table_lookup(examination->results, each), each);
    return crew_assign(stations, lists, examine_one, NULL, error);
}

static bool is_large(double drift_pct, const Sweep *sweep) {
    return fabs(drift_pct) > LEAST_DRIFT_SHARE * sweep->policy.stored_noise_pct;
}

static void correct_stored_time(const Examination *examination, const Sweep *sweep,
                                Comparison *comparison, const Result *old, const Result *new) {
    const Environment *before = side_row(sweep->base, old).environment;
    const Environment *now = environment_of(examination, &new->key);
    g_autoptr(GPtrArray) on_device = g_ptr_array_new();
    FOR_EACH (Comparison, witness, examination->witnesses)
        if (environment_of(examination, &witness->key)->unit == before->unit)
            g_ptr_array_add(on_device, witness);
    double drift_pct;
    median_drift(on_device, &drift_pct);
    if (before->unit == now->unit && is_large(drift_pct, sweep))
        allow_for_drift(comparison, drift_pct, software_change(before, now),
                        sweep->policy.stored_noise_pct);
}

static bool is_judged_by_stored_time(const Sweep *sweep, const Comparison *comparison) {
    // One that was timed apart has a drift of its own.
    return comparison->key.suite == sweep->suite->info.name &&
           comparison->method == METHOD_STORED && isnan(comparison->drift_pct) &&
           comparison->verdict != VERDICT_BROKEN && comparison->cause != CAUSE_OUTPUT;
}

static void correct_stored_times(const Examination *examination, const Sweep *sweep) {
    FOR_EACH (Comparison, each, sweep->run->comparisons)
        if (is_judged_by_stored_time(sweep, each))
            correct_stored_time(examination, sweep, each, sweep_old_row(sweep, &each->key),
                                g_hash_table_lookup(examination->results, each));
    FOR_EACH (Comparison, each, sweep->run->problems)
        if (is_judged_by_stored_time(sweep, each) && problem_is_own_comparison(each))
            correct_stored_time(examination, sweep, each,
                                row_of_problem(sweep->base_rows, &each->key, each->base_config),
                                row_of_problem(examination->results, &each->key, each->new_config));
}

bool examine_drift(Session *session, GError **error) {
    const Run *run = session->run;
    double drift_pct;
    if (!median_drift(run->comparisons, &drift_pct))
        return true;
    g_autoptr(GHashTable) results = rows_by_case(run->results);
    g_autoptr(GPtrArray) witnesses = g_ptr_array_new();
    bool needs_witnesses = is_large(drift_pct, session->sweeps->pdata[0]) && gate_of(run).stored;
    Examination examination = {session, results, needs_witnesses, witnesses};
    FOR_EACH (const Sweep, sweep, session->sweeps)
        if (!examine_sweep(&examination, sweep, error))
            return false;
    FOR_EACH (const Sweep, sweep, session->sweeps)
        if (needs_witnesses)
            correct_stored_times(&examination, sweep);
    return true;
}
