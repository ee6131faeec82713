// The history of runs, in one SQLite file.
#pragma once

#include "model/run.h"

typedef struct History History;

bool history_exists(const char *path);
// Only `for_adding` creates the file. What is added counts from history_commit on, all or nothing.
History *history_open(const char *path, bool for_adding, GError **error);
void history_close(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_close)

// `identity` tells one run from another. A run that is there already leaves `*is_new` false.
bool history_add(History *history, const Run *run, const char *identity, bool *is_new,
                 GError **error);
bool history_commit(History *history, GError **error);

typedef struct {
    const char *date, *commit;
    const char *reason;         // that the baseline's row was accepted with
    double ns;                  // NaN if the case was not timed
    double ratio, base_ns;      // against the baseline's kernel in the same process; else NaN
    gint64 kernel, base_kernel; // the start of their ids; zero if unknown
    Status status;
} Point;

typedef struct {
    const char *suite, *device, *name;
    GArray *points; // Point, by date
} Timeline;

// An array of Timeline, by suite, device and name.
GPtrArray *history_timelines(History *history, GError **error);

// From each regressed Comparison to the date since which every run has said so. A new one is
// absent.
GHashTable *history_known_regressions(History *history, const Run *run, GError **error);
