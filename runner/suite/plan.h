// A suite's cases as plain data. Making the plan runs all of the suite's code, so a mistake in it
// shows before anything is built or timed.
#pragma once

#include "model/tolerance.h"
#include "suite/suite.h"

// Builds and launch records are JSON, as the build pool and the worker take them.
typedef struct {
    CaseKey key;
    const char *skip, *known_failure;
    const char *build, *launch;
    const char *reference_build, *reference_launch; // NULL with no reference
    Tolerance tolerance;
    double flops, bytes, threshold_pct;
    const char *dtype, *resolved_config, *test_vector;
    Hook reader;    // of a tool that times itself
    Hook extractor; // of code, from a toolchain's output
    bool is_opaque; // what runs is a library or a tool, and cannot be stored
    const char *yardstick, *yardstick_build, *yardstick_launch;
    Hook yardstick_reader;
} PlannedCase;

// An array of PlannedCase, in which a problem's cases are neighbours.
GPtrArray *plan_new(Suite *suite, Level level, const Filter *filter, GError **error);
