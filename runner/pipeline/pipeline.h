// The order of a run: build, tune, check the old side, measure, confirm, examine drift, and
// conclude.
#pragma once

#include "plan/session.h"

// Either may be NULL.
typedef struct {
    ProgressListener on_progress;
    // The run has its first verdicts, and is about to confirm its suspects.
    void (*on_suspects)(const Run *run);
} RunListener;

// Completes the session's run, which the caller saves. After an error the journal holds what was
// done.
bool pipeline_run(Session *session, RunListener listener, GError **error);
