// One side of a suite's comparison: where it comes from, its plan, and its rows.
//
// Call side_start, then side_set_plan for a side that is built. Its results come one by one, or all
// at once from a baseline; call side_index once they are all there. The side owns its suite and its
// cases. Its run owns the results.
#pragma once

#include "model/measurement.h"
#include "suite/plan.h"

typedef enum {
    ORIGIN_NONE, // the old side of a run that only measures
    ORIGIN_BASELINE,
    // These are built:
    ORIGIN_WORKING_TREE,
    ORIGIN_REVISION,   // --against, with --against-set or without
    ORIGIN_PARAMETERS, // --against-set alone
    ORIGIN_AXIS,       // --across
} Origin;

typedef struct {
    SideName name;
    Origin origin;
    Suite *suite;         // NULL for a baseline and for an axis's value
    const char *software; // its library or toolchain, once a case has shown it

    GPtrArray *cases;    // PlannedCase: all of them
    GPtrArray *plan;     // those of this run's shard
    GPtrArray *chosen;   // those of the plan that are measured; in `tune`, the winners
    GHashTable *planned; // the plan, by case
    GHashTable *files;   // that its cases have used so far

    Run *run;           // has the results' environments, and the folder of their kernels
    GPtrArray *results; // Result
    GHashTable *by_case, *by_problem;
} Side;

// With no origin, cases or results.
void side_start(Side *side, SideName name);
// Frees the old side's run too. The new side's is the session's.
void side_clear(Side *side);

bool side_is_built(const Side *side);

// Takes over an array of PlannedCase.
void side_set_cases(Side *side, GPtrArray *cases);
// Each takes over an array of some of them.
void side_set_plan(Side *side, GPtrArray *plan);
void side_choose(Side *side, GPtrArray *chosen);

void side_index(Side *side);

// NULL where it has none.
const PlannedCase *side_planned(const Side *side, const CaseKey *key);
Result *side_result(const Side *side, const CaseKey *key);
