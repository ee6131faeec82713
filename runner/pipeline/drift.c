#include "pipeline/drift.h"

#include "execute/device_pool.h"
#include "judge/gate.h"
#include "judge/problem.h"
#include "pipeline/pairing.h"
#include "plan/case_kernels.h"

// So many old kernels of a suite speak for the machine.
enum { MOST_WITNESSES = 5 };
// A new kernel that seems to slow the old one must be slower alone this many times running.
enum { TIMINGS_APART = 3 };
// Less drift than this share of the noise is left to the noise.
static const double LEAST_DRIFT_SHARE = 0.5;

static SideRow row_of(const Sweep *sweep, SideName side, const CaseKey *key) {
    return side_row(sweep->sides[side].run, side_result(&sweep->sides[side], key));
}

static bool time_side_alone(const Sweep *sweep, DeviceSlot *slot, SideName side, const CaseKey *key,
                            Timing *time, GError **error) {
    const PlannedCase *planned = side_planned(&sweep->sides[SIDE_NEW], key);
    StopRule rule = rule_for_timing(sweep_allowance(sweep, planned, &planned->kernel));
    TimedKernel timed = {key, side};
    return kernel_of_result(sweep, side, row_of(sweep, side, key).result, &timed.kernel, error) &&
           time_alone(slot, &timed, STAGE_ALONE, rule, time, error);
}

static double nearer_to_zero(double first, double second) {
    if (first * second <= 0)
        return 0;
    return fabs(first) < fabs(second) ? first : second;
}

// `old_alone` is the old row with its time in a worker of its own.
static bool time_apart(const Sweep *sweep, DeviceSlot *slot, Comparison *comparison,
                       Result old_alone, GError **error) {
    Timing fastest = {INFINITY};
    for (int i = 0; i < TIMINGS_APART; i++) {
        Timing before = old_alone.time, after;
        bool ran =
            (i == 0 || time_side_alone(sweep, slot, SIDE_OLD, &comparison->key, &before, error)) &&
            time_side_alone(sweep, slot, SIDE_NEW, &comparison->key, &after, error);
        worker_retire(slot->worker);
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

static bool time_old_kernel(const Sweep *sweep, DeviceSlot *slot, Comparison *comparison,
                            GError **error) {
    double noise_pct = sweep->policy.stored_noise_pct;
    SideRow old = row_of(sweep, SIDE_OLD, &comparison->key);
    Result alone = *old.result;
    if (!time_side_alone(sweep, slot, SIDE_OLD, &comparison->key, &alone.time, error))
        return false;
    double first_drift_pct = comparison->drift_pct;
    note_drift(comparison, old, slot->environment, alone.time.ns);
    comparison->drift_pct = nearer_to_zero(first_drift_pct, comparison->drift_pct);
    if (comparison->verdict == VERDICT_REGRESSED)
        return true;
    if (comparison->method == METHOD_PAIRED &&
        is_clearly_slower(comparison, &alone, comparison->base, noise_pct) &&
        !time_apart(sweep, slot, comparison, alone, error))
        return false;
    if (comparison->verdict != VERDICT_REGRESSED)
        judge_environment(comparison, old, slot->environment, alone.time, noise_pct);
    return true;
}

static bool examine_once(DeviceSlot *slot, void *item, void *context, GError **error) {
    const Sweep *sweep = context;
    Comparison *comparison = item;
    const Entry *done = journal_recall(sweep->journal, WORK_DRIFT, &comparison->key);
    if (done) {
        *comparison = *done->comparison;
        return true;
    }
    g_autoptr(DeviceHold) hold = slot_hold(slot, error);
    if (!hold || (!time_old_kernel(sweep, slot, comparison, error) &&
                  !absorb_later_fault(comparison, error)))
        return false;
    progress_step(slot->progress);
    return sweep_record(sweep, slot,
                        &(Entry){comparison->key, WORK_DRIFT, .comparison = comparison}, error);
}

static const Result *new_result_of(void *comparison, void *sweep) {
    return row_of(sweep, SIDE_NEW, comparison).result;
}

// Whether its old kernel was much slower than its stored time, and that decides its verdict.
static bool rests_on_drift(const Sweep *sweep, const Comparison *comparison) {
    SideRow old = row_of(sweep, SIDE_OLD, &comparison->key),
            fresh = row_of(sweep, SIDE_NEW, &comparison->key);
    return comparison->verdict != VERDICT_REGRESSED &&
           (comparison->method == METHOD_PAIRED ||
            software_change(old.environment, fresh.environment)) &&
           is_clearly_slower(comparison, old.result, comparison->base,
                             sweep->policy.stored_noise_pct);
}

typedef struct {
    Session *session;
    ProgressListener listener;
    bool needs_witnesses, has_fresh_workers;
    GHashTable *witnesses; // from a device's unit to a GPtrArray of Comparison
} Examination;

static void add_witness(const Examination *examination, const Sweep *sweep,
                        Comparison *comparison) {
    char *unit = (char *)row_of(sweep, SIDE_NEW, &comparison->key).environment->unit;
    if (!g_hash_table_contains(examination->witnesses, unit))
        g_hash_table_insert(examination->witnesses, unit, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(examination->witnesses, unit), comparison);
}

static bool examine_sweep(Examination *examination, Sweep *sweep, GError **error) {
    g_autoptr(GPtrArray) measured = g_ptr_array_new();
    FOR_EACH (Comparison, each, sweep->comparisons)
        if (isfinite(each->drift_pct) && !each->known_failure && each->verdict != VERDICT_BROKEN &&
            each->cause != CAUSE_OUTPUT)
            g_ptr_array_add(measured, each);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    FOR_EACH (Comparison, each, measured) {
        guint spacing = (measured->len - 1) / MOST_WITNESSES + 1;
        bool is_witness = examination->needs_witnesses && each_index % spacing == 0;
        if (is_witness)
            add_witness(examination, sweep, each);
        if (is_witness || rests_on_drift(sweep, each))
            g_ptr_array_add(chosen, each);
    }
    if (!chosen->len)
        return true;
    if (!examination->has_fresh_workers)
        session_retire_workers(examination->session);
    examination->has_fresh_workers = true;
    g_auto(Progress) progress =
        progress_begin("Timing old kernels alone", chosen->len, examination->listener);
    session_turn_to(examination->session, sweep, &progress);
    return share_among_devices(examination->session->slots, chosen,
                               &(DeviceJob){examine_once, new_result_of, sweep}, error);
}

static bool is_large(double drift_pct, const Sweep *sweep) {
    return fabs(drift_pct) > LEAST_DRIFT_SHARE * sweep->policy.stored_noise_pct;
}

static void correct_stored_time(const Examination *examination, const Sweep *sweep,
                                Comparison *comparison, const Result *old, const Result *fresh) {
    const Environment *before = side_row(sweep->sides[SIDE_OLD].run, old).environment;
    const Environment *now = side_row(sweep->run, fresh).environment;
    GPtrArray *witnesses = g_hash_table_lookup(examination->witnesses, before->unit);
    double drift_pct;
    if (witnesses && before->unit == now->unit && median_drift(witnesses, &drift_pct) &&
        is_large(drift_pct, sweep))
        allow_for_drift(comparison, drift_pct, software_change(before, now),
                        sweep->policy.stored_noise_pct);
}

// One that was timed apart has a drift of its own.
static bool is_judged_by_stored_time(const Comparison *comparison) {
    return comparison->method == METHOD_STORED && isnan(comparison->drift_pct) &&
           comparison->verdict != VERDICT_BROKEN && comparison->cause != CAUSE_OUTPUT;
}

static void correct_stored_times(const Examination *examination, const Sweep *sweep) {
    const Side *old = &sweep->sides[SIDE_OLD], *fresh = &sweep->sides[SIDE_NEW];
    FOR_EACH (Comparison, each, sweep->comparisons)
        if (is_judged_by_stored_time(each))
            correct_stored_time(examination, sweep, each, side_result(old, &each->key),
                                side_result(fresh, &each->key));
    FOR_EACH (Comparison, each, sweep->problems)
        if (is_judged_by_stored_time(each) && problem_is_own_comparison(each))
            correct_stored_time(examination, sweep, each,
                                row_of_problem(old->by_case, &each->key, each->base_config),
                                row_of_problem(fresh->by_case, &each->key, each->new_config));
}

bool examine_drift(Session *session, ProgressListener listener, GError **error) {
    double drift_pct;
    if (!median_drift(session->run->comparisons, &drift_pct))
        return true;
    g_autoptr(GHashTable) witnesses =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    Examination examination = {session, listener, .witnesses = witnesses};
    examination.needs_witnesses =
        is_large(drift_pct, session->sweeps->pdata[0]) && gate_of(session->run).stored;
    FOR_EACH (Sweep, sweep, session->sweeps)
        if (!examine_sweep(&examination, sweep, error))
            return false;
    FOR_EACH (const Sweep, sweep, session->sweeps)
        correct_stored_times(&examination, sweep);
    return true;
}
