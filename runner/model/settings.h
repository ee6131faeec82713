// What the user asked for. Numbers that were not given are NaN, and texts NULL.
#pragma once

#include "model/run.h"

typedef struct {
    RunJob job;
    const char *command; // as it was typed
    const char *const *suites;
    const char *const *parameters;         // NAME=VALUE
    const char *const *against_parameters; // the old side's, in place of those; NULL if none
    const char *out, *baselines, *device, *arch, *filter, *shapes, *cache;
    Level level;
    double threshold_pct, budget_s, timeout_s;
    int jobs;

    bool no_baseline;
    const char *against;       // a git revision
    const char *repository;    // whose revisions are meant, if not the suite's own
    const char *across;        // AXIS=A:B
    const char *at;            // a git revision to measure in place of the working tree
    const char *shard;         // I/N
    bool filter_may_name_more; // than the suite has, as it may in an earlier commit
    bool tunes;
    double share_pct;
    bool resume, dry_run, quiet;
} Settings;
