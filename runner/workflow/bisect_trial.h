// Runs one commit of a bisection beside an earlier one, and says whether it has the change.
//
// Call attempt_commit, and then judge_attempt. Texts are interned.
#pragma once

#include "plan/session.h"
#include "report/summary.h"
#include "workflow/bisect.h"

// A commit that is broken in one way says nothing of when another way began.
typedef enum {
    BREAKAGE_NONE,
    BREAKAGE_OF_SUITE, // it does not load, or its `prepare` step fails
    BREAKAGE_OF_BUILD,
    BREAKAGE_OF_RUN,
    BREAKAGE_OF_OUTPUT, // which differs from the good commit's, with no reference to say more
} Breakage;

// One commit, run beside `settings.against`.
typedef struct {
    Settings settings;
    Session *session;
    Summary *summary;
    const char *unusable; // why there is no session
} Attempt;

// What is followed through the history.
typedef struct {
    Sought sought;
    Breakage breakage;
    const Comparison *comparison; // as --bad has it; NULL if the whole suite is broken
    const char *code;             // that it has there
    const char *error;            // how it is broken there
} Target;

typedef struct {
    enum { BEFORE_CHANGE, AFTER_CHANGE, SKIPPED } finding;
    const char *words; // the change, or why the commit is skipped
} Trial;

Attempt *attempt_commit(const Settings *settings, const char *commit, GError **error);
void attempt_free(Attempt *attempt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attempt, attempt_free)

Trial judge_attempt(const Attempt *attempt, const Target *target);
Trial judge_time(const Attempt *attempt, Sought sought);
Breakage breakage_of(const Summary *summary, const Comparison *comparison);

// Names the kernels that the commit ran, for one case or for all, and what they were compared with.
// NULL if one was not captured.
const char *code_of(const Attempt *attempt, const char *case_id);
