// Progress with the time left, on stderr: one changing line on a terminal, else a plain line now
// and then.
#pragma once

#include "base/base.h"

typedef struct Progress Progress;

Progress *progress_new(const char *doing, guint total, bool quiet);
void progress_set(Progress *progress, guint done, guint total);
// Safe to call from any thread.
void progress_step(Progress *progress);
void progress_free(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_free)
