#include "pipeline/pipeline.h"

#include "build/backend.h"
#include "judge/problem.h"
#include "pipeline/confirm.h"
#include "pipeline/drift.h"
#include "pipeline/measuring.h"
#include "pipeline/winners.h"
#include "plan/resume.h"
#include "plan/shard.h"
#include "report/page/details.h"

static const char SUPPORT_KERNELS[] = "kernels/support.c";

// `stage` is where the journal would have a case that needs no build any more.
static void submit_plan(const Session *session, GPtrArray *plan, const char *stage) {
    for (guint i = 0; plan && i < plan->len; i++) {
        const PlannedCase *planned = plan->pdata[i];
        if (planned->skip || journal_recall(session->journal, stage, &planned->key))
            continue;
        if (planned->reference_build)
            build_pool_submit(session->pool, planned->reference_build);
        build_pool_submit(session->pool, planned->build);
        if (planned->yardstick && session->settings->job == JOB_TIME)
            build_pool_submit(session->pool, planned->yardstick_build);
    }
}

// A GPU times while the cores compile. On a cpu they are the same cores, so builds come first.
static bool start_builds(Session *session, GError **error) {
    bool tunes = session->settings->tunes;
    if (session->rigs->len)
        build_pool_submit(session->pool, builtin_request(SUPPORT_KERNELS));
    FOR_EACH (Sweep, sweep, session->sweeps) {
        submit_plan(session, sweep->base_plan, tunes ? "base-checked" : "base");
        submit_plan(session, sweep->plan, tunes ? "checked" : "case");
    }
    if (!session->rigs->len || !kind_is_gpu(session->device.kind)) {
        g_autoptr(Progress) progress = progress_new("Building", 0, session->settings->quiet);
        for (guint done = 0, total = 1; done < total; progress_set(progress, done, total))
            build_pool_progress(session->pool, 0.1, &done, &total);
    }
    if (!session->rigs->len)
        return true;
    const Build *support = build_pool_wait(session->pool, builtin_request(SUPPORT_KERNELS));
    FOR_EACH (Sweep, sweep, session->sweeps)
        sweep->mode.support = support->path;
    return support->status == STATUS_BUILT ||
           fail(error, "perfsweep's own kernels could not be built for this device: %s\n%s",
                support->note, support->log ? support->log : "");
}

static guint planned_cases(const Session *session) {
    guint total = 0;
    FOR_EACH (Sweep, sweep, session->sweeps)
        total += sweep->plan->len + (sweep->base_plan ? sweep->base_plan->len : 0);
    return total;
}

static GArray *ready_stations(const Session *session, Sweep *sweep, GError **error) {
    g_autoptr(GArray) stations = session_stations(session, sweep);
    const Station *first = &g_array_index(stations, Station, 0);
    bool ready = session->settings->job != JOB_TIME ||
                 roofs_complete(&sweep->roofs, sweep->plan, first->environment, first->rig,
                                session->pool, error);
    return ready ? g_steal_pointer(&stations) : NULL;
}

static bool race(Session *session, GError **error) {
    g_autoptr(Progress) progress =
        progress_new("Tuning", planned_cases(session), session->settings->quiet);
    FOR_EACH (Sweep, sweep, session->sweeps) {
        g_autoptr(GArray) stations = ready_stations(session, sweep, error);
        if (!stations || !keep_winners(sweep, stations, progress, error))
            return false;
    }
    return true;
}

static bool measure(Session *session, GError **error) {
    g_autoptr(Progress) progress =
        progress_new(session->settings->job == JOB_TIME ? "Timing" : "Checking",
                     planned_cases(session), session->settings->quiet);
    FOR_EACH (Sweep, sweep, session->sweeps) {
        g_autoptr(GArray) stations = ready_stations(session, sweep, error);
        if (!stations ||
            (sweep->base_plan && !measure_base_plan(sweep, stations, progress, error)) ||
            !measure_plan(sweep, stations, progress, error))
            return false;
    }
    return true;
}

static bool confirm(Session *session, GError **error) {
    guint suspects = 0;
    FOR_EACH (Sweep, sweep, session->sweeps)
        suspects += count_suspects(sweep);
    if (!suspects)
        return true;
    if (kind_is_gpu(session->device.kind))
        details_look_ahead(session->run);
    session_retire_workers(session);
    g_autoptr(Progress) progress = progress_new("Confirming", suspects, session->settings->quiet);
    FOR_EACH (Sweep, sweep, session->sweeps) {
        g_autoptr(GArray) stations = session_stations(session, sweep);
        // Shards share the run's risk of a false alarm.
        if (!confirm_sweep(sweep, stations, suspects * (guint)MAX(session->run->shard_count, 1),
                           progress, error))
            return false;
    }
    return true;
}

// A time that a later timing has overturned must not reach a baseline or the history.
static void keep_final_times(const Session *session) {
    g_autoptr(GHashTable) comparisons = rows_by_case(session->run->comparisons);
    FOR_EACH (Result, result, session->run->results)
        if (g_hash_table_contains(comparisons, result))
            result_follow_comparison(result, g_hash_table_lookup(comparisons, result));
    FOR_EACH (const Sweep, sweep, session->sweeps) {
        for (guint i = 0; sweep->base_plan && i < sweep->base->results->len; i++) {
            Result *old = sweep->base->results->pdata[i];
            const Comparison *comparison = g_hash_table_lookup(comparisons, old);
            if (comparison && comparison->method == METHOD_PAIRED)
                result_retime(old, comparison->base);
        }
    }
}

// Under --across the other side is part of the run too, and so are the configs that lost in `tune`.
static void add_other_results(const Session *session) {
    FOR_EACH (Sweep, sweep, session->sweeps) {
        for (guint i = 0;
             session->run->versus == VERSUS_AXIS && sweep->base && i < sweep->base->results->len;
             i++) {
            Result *result = g_memdup2(sweep->base->results->pdata[i], sizeof(Result));
            result->key = across_key(sweep, &session->across, &result->key, session->across.from);
            g_ptr_array_add(session->run->results, result);
        }
        FOR_EACH (Result, loser, sweep->losers)
            g_ptr_array_add(session->run->results, g_memdup2(loser, sizeof *loser));
    }
}

static void account_for_time(Session *session) {
    Run *run = session->run;
    double startup_s = 0;
    run->timing_s = 0;
    FOR_EACH (Rig, rig, session->rigs) {
        startup_s = fmax(startup_s, rig_startup_s(rig));
        run->timing_s += rig_timing_s(rig);
        if (rig_timer(rig)->tick_ns > 0) {
            run->timer_overhead_ns = rig_timer(rig)->overhead_ns;
            run->timer_resolution_ns = rig_timer(rig)->resolution_ns;
        }
    }
    run->startup_s = session->probe_s + startup_s;
    run->total_s = seconds_now() - session->start_s;
}

bool pipeline_run(Session *session, GError **error) {
    Run *run = session->run;
    g_auto(Makings) makings = makings_of(session);
    if (!start_builds(session, error) || (session->settings->tunes && !race(session, error)) ||
        !measure(session, error) || !confirm(session, error) || !examine_drift(session, error))
        return false;
    keep_final_times(session);
    g_autoptr(GHashTable) cases = rows_by_problem(run->comparisons);
    FOR_EACH (Comparison, comparison, run->problems)
        problem_conclude(comparison, g_hash_table_lookup(cases, comparison));
    add_other_results(session);
    if (run->shard)
        note_shard_sources(session);
    case_rows_sort(run->results);
    case_rows_sort(run->comparisons);
    case_rows_sort(run->problems);
    run->made_of = makings_digest(&makings, session->pool);
    account_for_time(session);
    run->complete = true;
    return true;
}
