// The folder that a run is written into.
#pragma once

#include "base/files.h"
#include "base/lock.h"
#include "store/run_files.h"

// For the files that a run needs only while it lasts.
#define RUN_SCRATCH ".perfsweep-scratch"

typedef struct {
    const char *path;
    FileLock *lock;
} RunFolder;

// Takes the folder for a run: `out` if it is given, else a fresh one under perf-runs/. Unless it is
// resumed, an earlier run there is replaced, and an unfinished one first moved aside. Any other
// file that a run would overwrite is an error.
RunFolder *run_folder_open(const char *out, bool resume, GError **error);
void run_folder_close(RunFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunFolder, run_folder_close)

// Removes the run's files, but for its manifest.
bool run_folder_clear(const char *folder, GError **error);

const char *run_folder_fresh(GError **error);
const char *run_folder_last_unfinished(GError **error);
// Whether opening `out` would remove what is in `path`.
bool run_folder_would_replace(const char *out, const char *path);
