#include "plan/resume.h"

#include "base/text.h"
#include "build/backend.h"
#include "build/fingerprint.h"
#include "suite/external_code.h"

static void add_numbers(GChecksum *checksum, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        g_checksum_update(checksum, (const guchar *)&(double){isnan(numbers[i]) ? -1 : numbers[i]},
                          sizeof(double));
}

static void add_plan(GChecksum *checksum, GPtrArray *plan) {
    for (guint i = 0; plan && i < plan->len; i++) {
        const PlannedCase *planned = plan->pdata[i];
        const char *texts[] = {planned->key.id,           planned->skip,
                               planned->known_failure,    planned->build,
                               planned->launch,           planned->reference_build,
                               planned->reference_launch, planned->dtype,
                               planned->resolved_config};
        const double numbers[] = {planned->tolerance.relative, planned->tolerance.absolute,
                                  planned->flops, planned->bytes, planned->threshold_pct};
        for (size_t j = 0; j < G_N_ELEMENTS(texts); j++)
            digest_add(checksum, texts[j]);
        add_numbers(checksum, numbers, G_N_ELEMENTS(numbers));
    }
}

const char *session_digest(const Session *session, bool with_baselines) {
    const Settings *settings = session->settings;
    const Run *run = session->run;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    const double numbers[] = {run->job,
                              run->versus,
                              run->level,
                              settings->tunes,
                              settings->threshold_pct,
                              (double)run->shard,
                              (double)run->shard_count};
    add_numbers(checksum, numbers, G_N_ELEMENTS(numbers));
    digest_add(checksum, session->device.model);
    FOR_EACH (Sweep, sweep, session->sweeps) {
        digest_add(checksum, sweep->suite->info.name);
        digest_add(checksum, with_baselines ? sweep_base_digest(sweep) : "");
        add_numbers(checksum, &(double){(double)sweep->mode.flush_bytes}, 1);
        add_plan(checksum, sweep->plan);
        add_plan(checksum, sweep->base_plan);
    }
    return digest_finish(checksum);
}

static void add_build(GChecksum *checksum, BuildPool *pool, const char *request) {
    const Build *build = build_pool_wait(pool, request);
    digest_add(checksum, build->digest);
    digest_add(checksum, build->launch);
    if (build->path && !build->self_contained)
        digest_add(checksum, fingerprint_linked(build->path, fingerprint_briefly));
}

const char *case_code_digest(BuildPool *pool, const PlannedCase *planned) {
    // A tool's later arguments may name files that it writes.
    enum { PROGRAM_AND_SCRIPT = 2 };
    if (planned->skip)
        return NULL;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    // What is built for a tool need not come out the same twice.
    if (planned->reader.call)
        digest_add(checksum, request_sources(planned->build));
    else
        add_build(checksum, pool, planned->build);
    if (planned->reference_build)
        add_build(checksum, pool, planned->reference_build);
    g_autoptr(GPtrArray) files = external_files(planned);
    for (guint i = 0; i < MIN(files->len, PROGRAM_AND_SCRIPT); i++)
        digest_add(checksum, fingerprint_briefly(files->pdata[i]));
    if (files->len)
        digest_add(checksum, fingerprint_linked(files->pdata[0], fingerprint_briefly));
    return digest_finish(checksum);
}

// The finished cases are built again, mostly from the cache. So an edited comment does no harm.
static bool check_plan(const Sweep *sweep, GPtrArray *plan, const char *stage, GError **error) {
    if (!plan)
        return true;
    FOR_EACH (PlannedCase, planned, plan)
        if (!planned->skip && !planned->reader.call &&
            journal_recall(sweep->journal, stage, &planned->key))
            build_pool_submit(sweep->pool, planned->build);
    FOR_EACH (PlannedCase, planned, plan) {
        const Entry *entry = journal_recall(sweep->journal, stage, &planned->key);
        if (entry && entry->code != case_code_digest(sweep->pool, planned))
            return fail(error,
                        "%s cannot be resumed: the kernel or the reference of '%s' has changed "
                        "since it was measured. Undo that, or start again without --resume",
                        sweep->run->folder, planned->key.id);
    }
    return true;
}

bool check_kernels_unchanged(const Session *session, GError **error) {
    bool tunes = session->settings->tunes;
    FOR_EACH (Sweep, sweep, session->sweeps)
        if (!check_plan(sweep, sweep->plan, tunes ? "checked" : "case", error) ||
            !check_plan(sweep, sweep->base_plan, tunes ? "base-checked" : "base", error))
            return false;
    return true;
}

Makings makings_of(const Session *session) {
    // The run's own --accept may have changed the baselines since.
    Makings makings = {session_digest(session, false),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    FOR_EACH (Sweep, sweep, session->sweeps) {
        g_ptr_array_add(makings.plans, g_ptr_array_ref(sweep->plan));
        if (sweep->base_plan)
            g_ptr_array_add(makings.plans, g_ptr_array_ref(sweep->base_plan));
    }
    return makings;
}

void makings_clear(Makings *makings) {
    g_ptr_array_unref(makings->plans);
}

const char *makings_digest(const Makings *makings, BuildPool *pool) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(checksum, makings->plans_digest);
    FOR_EACH (GPtrArray, plan, makings->plans) {
        FOR_EACH (PlannedCase, planned, plan)
            if (!planned->skip && !planned->reader.call)
                build_pool_submit(pool, planned->build);
        FOR_EACH (PlannedCase, planned, plan)
            digest_add(checksum, case_code_digest(pool, planned));
    }
    return digest_finish(checksum);
}

static bool is_made_of(const Settings *settings, const char *made_of, GError **error) {
    g_autoptr(Session) session = session_open(settings, error);
    if (!session)
        return false;
    g_auto(Makings) makings = makings_of(session);
    return makings_digest(&makings, session->pool) == made_of;
}

bool check_finished_run_holds(Settings settings, const Run *finished, GError **error) {
    g_autofree char *scratch = finished->made_of ? g_dir_make_tmp("perfsweep-XXXXXX", error) : NULL;
    settings.dry_run = true;
    settings.resume = false;
    settings.out = scratch;
    bool holds = scratch && is_made_of(&settings, finished->made_of, error);
    if (scratch)
        path_remove(scratch);
    if (holds || *error)
        return holds;
    return fail(
        error,
        "%s was finished already, and %s. Start again without --resume, or see that run with: "
        "perfsweep report %s",
        finished->folder,
        finished->made_of ? "the suite, the options or a kernel has changed since"
                          : "cannot be held against the kernels as they are now",
        text_shell_word(finished->folder));
}
