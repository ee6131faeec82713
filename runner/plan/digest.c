#include "plan/digest.h"

#include "base/fingerprint.h"
#include "build/backend.h"
#include "suite/external_code.h"

static void add_numbers(GChecksum *checksum, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        g_checksum_update(checksum, (const guchar *)&(double){isnan(numbers[i]) ? -1 : numbers[i]},
                          sizeof(double));
}

// `builds` are those whose sources it has already.
static void add_case(GChecksum *checksum, const PlannedCase *planned, DigestUse use,
                     GHashTable *builds) {
    const char *texts[] = {
        planned->key.id,        planned->kernel.program, planned->reference.program,
        planned->known_failure, planned->dtype,          planned->resolved_config};
    const double numbers[] = {planned->tolerance.relative, planned->tolerance.absolute,
                              planned->flops, planned->bytes, planned->threshold_pct};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        digest_add(checksum, texts[i]);
    add_numbers(checksum, numbers, G_N_ELEMENTS(numbers));
    if (use != DIGEST_FOR_SHARDS) {
        digest_add(checksum, planned->skip);
        digest_add(checksum, planned->kernel.build);
        digest_add(checksum, planned->reference.build);
    } else if (planned->kernel.build && g_hash_table_add(builds, (char *)planned->kernel.build)) {
        digest_add(checksum, request_sources(planned->kernel.build));
    }
}

const char *plans_digest(const Session *session, DigestUse use) {
    const Settings *settings = session->settings;
    const Run *run = session->run;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GHashTable) builds = g_hash_table_new(NULL, NULL);
    const double numbers[] = {run->job, run->versus, run->level, settings->tunes,
                              settings->threshold_pct};
    add_numbers(checksum, numbers, G_N_ELEMENTS(numbers));
    if (use != DIGEST_FOR_SHARDS)
        digest_add(checksum, intern_printf("%d/%d", (int)run->shard, (int)run->shard_count));
    digest_add(checksum, session->device.model);
    FOR_EACH (Sweep, sweep, session->sweeps) {
        const Side *old = &sweep->sides[SIDE_OLD];
        digest_add(checksum, sweep->suite->info.name);
        add_numbers(checksum, &(double){(double)sweep->mode.flush_bytes}, 1);
        if (old->origin == ORIGIN_BASELINE && use != DIGEST_FOR_FINISHED_RUN)
            digest_add(checksum, run_rows_digest(old->run));
        for (SideName side = 0; side < SIDE_COUNT; side++)
            FOR_EACH (const PlannedCase, planned, sweep->sides[side].plan)
                add_case(checksum, planned, use, builds);
    }
    return digest_finish(checksum);
}

static void add_build(GChecksum *checksum, BuildPool *pool, const char *request) {
    const Build *build = build_pool_wait(pool, request);
    digest_add(checksum, build->digest);
    digest_add(checksum, build->program);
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
    if (recipe_kind(&planned->kernel) == PROGRAM_OF_TOOL)
        digest_add(checksum, request_sources(planned->kernel.build));
    else
        add_build(checksum, pool, planned->kernel.build);
    if (planned->reference.build)
        add_build(checksum, pool, planned->reference.build);
    g_autoptr(GPtrArray) files = external_files(planned);
    for (guint i = 0; i < MIN(files->len, PROGRAM_AND_SCRIPT); i++)
        digest_add(checksum, fingerprint_briefly(files->pdata[i]));
    if (files->len)
        digest_add(checksum, fingerprint_linked(files->pdata[0], fingerprint_briefly));
    return digest_finish(checksum);
}

void submit_for_code_digest(BuildPool *pool, const PlannedCase *planned) {
    if (!planned->skip && recipe_kind(&planned->kernel) != PROGRAM_OF_TOOL)
        build_pool_submit(pool, planned->kernel.build);
}

const char *made_of_digest(const Session *session) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(checksum, plans_digest(session, DIGEST_FOR_FINISHED_RUN));
    FOR_EACH (Sweep, sweep, session->sweeps) {
        for (SideName side = 0; side < SIDE_COUNT; side++) {
            FOR_EACH (const PlannedCase, planned, sweep->sides[side].plan)
                submit_for_code_digest(session->pool, planned);
            FOR_EACH (const PlannedCase, planned, sweep->sides[side].plan)
                digest_add(checksum, case_code_digest(session->pool, planned));
        }
    }
    return digest_finish(checksum);
}
