// Whether a run lets a change through.
#pragma once

#include "model/run.h"

typedef enum { EXIT_PASSED, EXIT_REGRESSED, EXIT_BAD_INPUT, EXIT_CANNOT_SAY } ExitCode;

// The most that some comparisons may have lost, by the upper ends of their intervals.
typedef struct {
    guint count;
    double most_pct, most_ns;
} Bound;

// Known failures are counted only as such.
typedef struct {
    ExitCode exit_code;
    guint statuses[STATUS_COUNT];
    guint cases[VERDICT_COUNT];
    guint problems[VERDICT_COUNT]; // only those that compare two different configs
    guint failed, known_failures, now_passing;
    guint compared, identical, stored, environment;
    guint too_uncertain, other_outputs;
    Bound paired_bound, floor_bound, stored_bound; // a comparison is under one of them
    guint suites_without_base;
    const char *uncompared_suite; // one that has cases in scope, and had to compare some
    bool nothing_done;
} Gate;

Gate gate_of(const Run *run);

// The geometric mean of the changes, with its interval, as fractions. Gives how many it covers.
guint mean_change(GPtrArray *comparisons, Change *mean);

// The median drift of the baseline's kernels from their stored times. Gives how many it covers.
guint median_drift(GPtrArray *comparisons, double *drift_pct);
