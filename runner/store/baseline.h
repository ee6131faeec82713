// Where baselines live: ROOT/SUITE/DEVICE-MODEL/.
#pragma once

#include "base/files.h"
#include "base/lock.h"
#include "model/run.h"

// A NULL root, here and below, is the usual one.
const char *baseline_root(const char *root);
const char *baseline_folder(const char *root, const char *suite, const char *model);

// The baseline with its rows named as `suite` names them now. An empty one if there is none yet.
Run *baseline_load(const char *root, const SuiteInfo *suite, const char *model, GError **error);

// Held while baselines are changed. Taking it completes an accept that was cut short, or undoes one
// that had not yet begun to replace files.
FileLock *baselines_lock(const char *root, GError **error);

// Saves all of the baselines or none, and drops the kernels that no row needs any more. Those of
// `new_kernels` that rows name are copied from the run in `kernels_from`. The caller holds the
// lock.
bool baselines_save(const char *root, GPtrArray *baselines, const char *kernels_from,
                    GHashTable *new_kernels, GError **error);

// What `path` holds to compare `run` with. It may be a run or a baseline, or a folder of baselines
// from which those of the run's suites and device are taken.
Run *baseline_load_for(const char *path, const Run *run, GError **error);
