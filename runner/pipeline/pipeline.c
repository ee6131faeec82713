#include "pipeline/pipeline.h"

#include "build/backend.h"
#include "pipeline/conclude.h"
#include "pipeline/confirm.h"
#include "pipeline/drift.h"
#include "pipeline/measuring.h"
#include "pipeline/tuning.h"
#include "plan/side_files.h"

static const char SUPPORT_KERNELS[] = "kernels/support.c";
static const double BUILD_POLL_S = 0.1;

static void submit_builds(const Sweep *sweep, SideName side) {
    FOR_EACH (const PlannedCase, planned, sweep->sides[side].plan) {
        if (planned->skip ||
            journal_recall(sweep->journal, sweep_first_work(sweep, side), &planned->key))
            continue;
        if (planned->reference.build)
            build_pool_submit(sweep->pool, planned->reference.build);
        build_pool_submit(sweep->pool, planned->kernel.build);
        if (planned->yardstick.build && side == SIDE_NEW && sweep->settings->job == JOB_TIME)
            build_pool_submit(sweep->pool, planned->yardstick.build);
    }
}

static void wait_for_builds(BuildPool *pool, RunListener listener) {
    g_auto(Progress) progress = progress_begin("Building", 0, listener.on_progress);
    guint done, total;
    do {
        build_pool_progress(pool, BUILD_POLL_S, &done, &total);
        progress_set(&progress, done, total);
    } while (done < total);
}

// A GPU times while the cores compile. On a cpu they are the same cores, so builds come first.
static bool build(Session *session, RunListener listener, GError **error) {
    if (session->launches)
        build_pool_submit(session->pool, builtin_request(SUPPORT_KERNELS));
    for (SideName side = 0; side < SIDE_COUNT; side++)
        FOR_EACH (const Sweep, sweep, session->sweeps)
            submit_builds(sweep, side);
    if (!session->launches || !kind_is_gpu(session->device.kind))
        wait_for_builds(session->pool, listener);
    if (!session->launches)
        return true;
    const Build *support = build_pool_wait(session->pool, builtin_request(SUPPORT_KERNELS));
    if (support->status != STATUS_BUILT)
        return fail(error, "perfsweep's own kernels could not be built for this device: %s\n%s",
                    support->note, support->log ? support->log : "");
    FOR_EACH (Sweep, sweep, session->sweeps)
        sweep->mode.support = support->path;
    return true;
}

static guint count_cases(const Session *session, SideName side) {
    guint total = 0;
    FOR_EACH (const Sweep, sweep, session->sweeps)
        total += sweep->sides[side].chosen->len;
    return total;
}

typedef bool (*SweepWork)(Sweep *sweep, GPtrArray *slots, GError **error);

static bool work_on_sweeps(Session *session, SweepWork work, Progress progress_at_start,
                           GError **error) {
    g_auto(Progress) progress = progress_at_start;
    FOR_EACH (Sweep, sweep, session->sweeps) {
        session_turn_to(session, sweep, &progress);
        if (session->settings->job == JOB_TIME &&
            !roofs_complete(&sweep->roofs, sweep->sides[SIDE_NEW].plan, session->slots->pdata[0],
                            session->pool, error))
            return false;
        if (!work(sweep, session->slots, error))
            return false;
    }
    return true;
}

static bool tune(Session *session, RunListener listener, GError **error) {
    guint configs = count_cases(session, SIDE_OLD) + count_cases(session, SIDE_NEW);
    return work_on_sweeps(session, choose_winners,
                          progress_begin("Tuning", configs, listener.on_progress), error);
}

static bool measure(Session *session, RunListener listener, GError **error) {
    const Sweep *first = session->sweeps->pdata[0];
    Progress checking = progress_begin("Checking the old side", count_cases(session, SIDE_OLD),
                                       listener.on_progress);
    if (side_is_built(&first->sides[SIDE_OLD]) &&
        !work_on_sweeps(session, check_old_side, checking, error))
        return false;
    const char *doing = session->settings->job == JOB_TIME ? "Timing" : "Checking";
    return work_on_sweeps(
        session, measure_new_side,
        progress_begin(doing, count_cases(session, SIDE_NEW), listener.on_progress), error);
}

static bool confirm(Session *session, RunListener listener, GError **error) {
    guint suspects = 0;
    FOR_EACH (const Sweep, sweep, session->sweeps)
        suspects += count_suspects(sweep);
    if (!suspects)
        return true;
    if (listener.on_suspects)
        listener.on_suspects(session->run);
    session_retire_workers(session);
    g_auto(Progress) progress = progress_begin("Confirming", suspects, listener.on_progress);
    // Shards share the run's risk of a false alarm.
    guint in_all_shards = suspects * (guint)MAX(session->run->shard_count, 1);
    FOR_EACH (const Sweep, sweep, session->sweeps) {
        session_turn_to(session, sweep, &progress);
        if (!confirm_sweep(sweep, session->slots, in_all_shards, error))
            return false;
    }
    return true;
}

static bool run_stages(Session *session, RunListener listener, GError **error) {
    FOR_EACH (const Sweep, sweep, session->sweeps)
        if (!check_prepare_steps(sweep, error))
            return false;
    if (!build(session, listener, error))
        return false;
    if (session->settings->tunes && !tune(session, listener, error))
        return false;
    if (!measure(session, listener, error) || !confirm(session, listener, error) ||
        !examine_drift(session, listener.on_progress, error))
        return false;
    conclude_run(session);
    return true;
}

bool pipeline_run(Session *session, RunListener listener, GError **error) {
    if (run_stages(session, listener, error))
        return true;
    FOR_EACH (Sweep, sweep, session->sweeps)
        restore_shared_output(sweep, error);
    return false;
}
