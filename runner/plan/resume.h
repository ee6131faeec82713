// Whether a journal still describes the run that is asked for.
#pragma once

#include "plan/session.h"

// Of the plans, the other sides and the settings that shape a result.
const char *session_digest(const Session *session, bool with_baselines);

// What a finished run is held against. Make it before `tune` shortens the plans.
typedef struct {
    const char *plans_digest;
    GPtrArray *plans;
} Makings;

Makings makings_of(const Session *session);
void makings_clear(Makings *makings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Makings, makings_clear)
// It waits for every build.
const char *makings_digest(const Makings *makings, BuildPool *pool);

// Fails unless the settings would run just what that finished run did.
bool check_finished_run_holds(Settings settings, const Run *finished, GError **error);

// Of the code that a case and its reference run. It waits for their builds.
const char *case_code_digest(BuildPool *pool, const PlannedCase *planned);

// Fails if a case in the journal would now be built into another kernel.
bool check_kernels_unchanged(const Session *session, GError **error);
