// Moves a run's rows into its suites' baselines.
#pragma once

#include "model/filter.h"
#include "model/run.h"

typedef enum {
    ACCEPT_ALL,
    ACCEPT_GAINS, // new and improved cases only: the rest keep their kernels, so that creep adds up
    ACCEPT_TIMES, // the stored kernels' times as the run saw them, and no kernel
} AcceptMode;

typedef struct {
    AcceptMode mode;
    const char *baselines, *reason;
    const Filter *filter;
    bool prune;
} Acceptance;

// Prints what it did. A refusal changes no baseline.
bool accept_run(const Run *run, const Acceptance *acceptance, GError **error);
