// Digests of what a run is made of. They tell whether a journal, a finished run or another shard is
// of the same run.
#pragma once

#include "plan/session.h"

typedef enum {
    DIGEST_FOR_JOURNAL,
    DIGEST_FOR_FINISHED_RUN, // without the baselines, which the run's own --accept may have changed
    // Equal on every machine that has the same suites, sources and baselines, wherever they lie.
    // Take it before the plans are cut down to one shard's.
    DIGEST_FOR_SHARDS,
} DigestUse;

// Of the plans, the old sides and the settings that shape a result.
const char *plans_digest(const Session *session, DigestUse use);

// Of the code that a case and its reference run. It waits for their builds, which
// submit_for_code_digest starts.
const char *case_code_digest(BuildPool *pool, const PlannedCase *planned);
void submit_for_code_digest(BuildPool *pool, const PlannedCase *planned);

// Of the plans and all their code, for a finished run.
const char *made_of_digest(const Session *session);
