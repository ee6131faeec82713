// One suite's part of a run: its plan, and what it is compared with.
#pragma once

#include "judge/policy.h"
#include "judge/verdict.h"
#include "model/settings.h"
#include "plan/roofs.h"
#include "store/journal.h"

typedef struct {
    const Settings *settings;
    Run *run;
    GMutex *lock; // over the rows of the run, which each device's thread adds to
    BuildPool *pool;
    Journal *journal;
    Suite *suite, *old_suite; // the second only under --against
    GPtrArray *plan;          // PlannedCase
    GHashTable *planned;      // the same, by case
    GPtrArray *losers;        // Result: the configs that `tune` has dropped from the plan
    Policy policy;
    RigMode mode;
    Roofs roofs;

    // The other side: a baseline, or what came of checking `base_plan`. NULL when only measuring.
    Run *base;
    GHashTable *base_rows;     // by case
    GHashTable *base_problems; // the same, by problem
    GPtrArray *base_plan;      // under --against and --across; keyed as the new side's cases are
    GHashTable *base_planned;  // the same, by case
    bool base_computes_the_same;
    GPtrArray *absentees;   // Comparison: the other side's cases that are dropped or skipped
    GHashTable *unrivalled; // the rows of those that may not stand for their problem
} Sweep;

// A sweep at work on one device.
typedef struct {
    const Sweep *sweep;
    Rig *rig;
    const Environment *environment;
    GString *samples; // rows that wait for their entry in the journal
} Station;

bool station_record(const Station *station, const Entry *entry, GError **error);

// Adds a row to a list that several devices add to, and gives the row back.
void *sweep_keep(const Sweep *sweep, GPtrArray *rows, void *row);

// Of the baseline's rows; empty where there is none.
const char *sweep_base_digest(const Sweep *sweep);

void sweep_free(Sweep *sweep);

// Call it once the base has all its rows.
void sweep_index_base(Sweep *sweep);
const Result *sweep_old_row(const Sweep *sweep, const CaseKey *key);
Allowance sweep_allowance(const Sweep *sweep, const PlannedCase *planned);

// Waits for the build. A failed one is a CASE_ERROR.
bool sweep_kernel(const Sweep *sweep, const char *build, const char *launch, Kernel *kernel,
                  GError **error);

bool sweep_case_kernel(const Sweep *sweep, const PlannedCase *planned, Kernel *kernel,
                       GError **error);

// Whether a case of the other side's plan can take turns with the new side although it cannot be
// stored. A tool has its own process. A library can only if both sides load the same one.
bool sweep_can_alternate(const Sweep *sweep, const PlannedCase *old);

// An old row's kernel, copied into the run. Fails, saying why, if it cannot be replayed.
bool sweep_old_kernel(const Sweep *sweep, const Result *old, Kernel *kernel, GError **error);
