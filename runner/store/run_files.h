// A run or a baseline on disk: manifest.json and the CSV tables.
#pragma once

#include "model/run.h"

// Saves a run's rows, which then take the place of the journal.
bool run_save(const Run *run, GError **error);
// For a run whose rows are saved already, or are still to come.
bool run_save_manifest(const Run *run, GError **error);

// A baseline is saved in two steps. Staging writes its files beside those in force. Settling puts
// the staged files in their place, or removes them; it can be repeated after a crash.
bool baseline_files_stage(const Run *baseline, GError **error);
bool baseline_files_settle(const char *folder, bool keeps_staged, GError **error);

// `path` is the folder or a file in it. Fails unless the tables are as they were saved.
Run *run_load(const char *path, GError **error);

const char *run_rows_digest(const Run *run);
