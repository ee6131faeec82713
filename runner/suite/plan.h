// A suite's cases as plain data. Making the plan runs all of the suite's code, so a mistake in it
// shows before anything is built or timed.
#pragma once

#include "model/program.h"
#include "model/tolerance.h"
#include "suite/suite.h"

// How one kernel comes about. Both texts are JSON.
typedef struct {
    const char *build;   // a request for the build pool; NULL where there is no such kernel
    const char *program; // unless the build decides it
    Hook reader;         // of a tool that times itself
} Recipe;

typedef struct {
    CaseKey key;       // under which it is compared
    CaseKey listed_as; // by its suite, which differs on the old side of --across
    const char *skip, *known_failure;
    Recipe kernel, reference, yardstick;
    Hook extractor; // of code, from a toolchain's output
    Tolerance tolerance;
    double flops, bytes, threshold_pct;
    const char *dtype, *resolved_config, *test_vector, *yardstick_name;
} PlannedCase;

// PROGRAM_OF_STEPS where there is no such kernel.
ProgramKind recipe_kind(const Recipe *recipe);

// An array of PlannedCase, in which a problem's cases are neighbours.
GPtrArray *plan_new(Suite *suite, Level level, const Filter *filter, GError **error);
