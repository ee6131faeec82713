// How far a stage of a run has come. The pipeline keeps it, and tells a listener of each change.
//
// Call progress_begin, then progress_step from any thread, then progress_end.
#pragma once

#include "base/base.h"

typedef struct Progress Progress;
// It is never called from two threads at once.
typedef void (*ProgressListener)(const Progress *progress);

struct Progress {
    const char *doing;
    guint done, total;
    double start_s;
    double step_left_s; // of a long step that is under way; else zero
    bool has_ended;
    ProgressListener listener; // may be NULL
};

Progress progress_begin(const char *doing, guint total, ProgressListener listener);
void progress_set(Progress *progress, guint done, guint total);
void progress_step(Progress *progress);
// For a step that takes long, and can tell how much longer.
void progress_within_step(Progress *progress, double left_s);
void progress_end(Progress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Progress, progress_end)

// NaN while there is nothing to go by.
double progress_left_s(const Progress *progress);
