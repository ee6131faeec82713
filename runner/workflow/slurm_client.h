// The calls of sbatch, squeue and scancel. A job is named as sbatch names it: "ID" or "ID;CLUSTER".
#pragma once

#include "base/base.h"

// Submits `script` for the tasks, a list with commas. Their logs go beside it, as TASK.log.
// `options` are the user's, and may be NULL.
const char *slurm_submit(const char *script, const char *tasks, const char *const *options,
                         GError **error);
// Why the job's first task waits: "None" if it does not, and "" once the job has ended.
const char *slurm_reason(const char *job, GError **error);
bool slurm_cancel(const char *job, GError **error);
