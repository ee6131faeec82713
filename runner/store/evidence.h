// What a run keeps beside its tables: the raw samples, and the logs of failures.
#pragma once

#include "model/measurement.h"

// Appends a row of samples.csv to `rows`.
void samples_append(GString *rows, const Measurement *measurement);

// Gives the log's path within the run. Cases that failed alike share one file.
const char *evidence_add_log(const char *folder, const char *log, GError **error);

// For each key, two GArray of nanoseconds from its first timing: the old side's, then the new.
GPtrArray *samples_read(const char *folder, GPtrArray *keys);
