// --slurm N: runs the shards as a Slurm job array, in FOLDER/shards/I.
#pragma once

#include "base/base.h"

typedef struct {
    const char *folder;
    int shard_count;
    const char *const *arguments;      // of each shard's command, from its name on
    const char *const *sbatch_options; // may be NULL
    const char *earlier;               // what slurm_job_in gave before the folder was opened
} ArrayJob;

// The job that was last submitted for the run in the folder, or NULL.
const char *slurm_job_in(const char *folder);

// Submits the shards that are not finished, or waits for a job that is still at them. Gives the
// runs that exist once the job has ended, finished or not.
GPtrArray *slurm_run(const ArrayJob *job, GError **error);
