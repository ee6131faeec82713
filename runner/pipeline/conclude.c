#include "pipeline/conclude.h"

#include "judge/problem.h"
#include "plan/digest.h"
#include "plan/shard.h"

// A time that a later timing has overturned must not reach a baseline or the history.
static void keep_final_times(const Sweep *sweep) {
    const Side *old = &sweep->sides[SIDE_OLD];
    FOR_EACH (const Comparison, comparison, sweep->comparisons) {
        result_follow_comparison(side_result(&sweep->sides[SIDE_NEW], &comparison->key),
                                 comparison);
        if (side_is_built(old) && comparison->method == METHOD_PAIRED)
            result_retime(side_result(old, &comparison->key), comparison->base);
    }
}

// Under --across the old side is part of the run too, and so are the configs that lost in `tune`.
static void add_other_results(const Sweep *sweep) {
    const Side *old = &sweep->sides[SIDE_OLD];
    for (guint i = 0; old->origin == ORIGIN_AXIS && i < old->results->len; i++) {
        Result *result = g_memdup2(old->results->pdata[i], sizeof(Result));
        result->key = side_planned(old, &result->key)->listed_as;
        g_ptr_array_add(sweep->run->results, result);
    }
    FOR_EACH (const Result, loser, sweep->losers)
        g_ptr_array_add(sweep->run->results, g_memdup2(loser, sizeof *loser));
}

static void conclude_sweep(const Sweep *sweep) {
    keep_final_times(sweep);
    g_autoptr(GHashTable) cases = rows_by_problem(sweep->comparisons);
    FOR_EACH (Comparison, comparison, sweep->problems)
        problem_conclude(comparison, g_hash_table_lookup(cases, comparison));
    add_other_results(sweep);
    SuiteInfo *info = run_suite(sweep->run, sweep->suite->info.name);
    info->software = sweep->sides[SIDE_NEW].software;
    info->base_software = sweep->sides[SIDE_OLD].software;
}

static void account_for_time(const Session *session) {
    Run *run = session->run;
    double startup_s = 0;
    run->timing_s = 0;
    for (guint i = 0; session->launches && i < session->slots->len; i++) {
        const WorkerClient *worker = ((const DeviceSlot *)session->slots->pdata[i])->worker;
        startup_s = fmax(startup_s, worker->startup_s);
        run->timing_s += worker->timing_s;
        if (worker->timer.tick_ns > 0) {
            run->timer_overhead_ns = worker->timer.overhead_ns;
            run->timer_resolution_ns = worker->timer.resolution_ns;
        }
    }
    run->startup_s = session->probe_s + startup_s;
    run->total_s = seconds_now() - session->start_s;
}

void conclude_run(Session *session) {
    Run *run = session->run;
    FOR_EACH (const Sweep, sweep, session->sweeps)
        conclude_sweep(sweep);
    if (run->shard)
        note_shard_sources(session);
    case_rows_sort(run->results);
    case_rows_sort(run->comparisons);
    case_rows_sort(run->problems);
    run->made_of = made_of_digest(session);
    account_for_time(session);
    run->complete = true;
}
