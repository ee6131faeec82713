// One suite's part of a run: its two sides, and the comparisons between them.
//
// The session makes and owns the sweeps. Each device's thread may use one at the same time, and
// adds to it only through the sweep_keep functions.
#pragma once

#include "execute/executor.h"
#include "judge/policy.h"
#include "model/settings.h"
#include "plan/roofs.h"
#include "plan/side.h"
#include "store/journal.h"

typedef struct {
    const Settings *settings;
    const DeviceFacts *device;
    Run *run;
    GMutex *lock; // over all that several devices add to
    BuildPool *pool;
    Journal *journal;
    Policy policy;
    WorkerMode mode;
    Roofs roofs;

    Side sides[SIDE_COUNT];
    Suite *suite; // the new side's
    bool sides_compute_the_same;
    bool has_second_prepare;   // under --against-set alone: the old side has a step of its own
    const char *shared_output; // a file that a revision's `prepare` wrote, and the run ended for

    GPtrArray *comparisons, *problems; // this suite's, of those that the run owns
    GPtrArray *losers;                 // Result: the configs that lost in `tune`
    GPtrArray *absentees;              // Comparison: old cases that the suite drops or skips
    GHashTable *succeeded_elsewhere;   // those of them whose successors a wider level may have
} Sweep;

// With empty sides. `traits` are the device's.
Sweep *sweep_new(const Settings *settings, const DeviceFacts *device, Run *run, GMutex *lock,
                 json_object *traits);
void sweep_free(Sweep *sweep);

// Each takes over a row.
void sweep_keep_result(Sweep *sweep, SideName side, Result *result);
void sweep_keep_comparison(Sweep *sweep, Comparison *comparison);
void sweep_keep_problem(Sweep *sweep, Comparison *comparison);

// Writes the entry, with the samples that wait in the slot.
bool sweep_record(const Sweep *sweep, DeviceSlot *slot, const Entry *entry, GError **error);

// The first work that the journal gets of a side's case. After it, the case needs no build.
Work sweep_first_work(const Sweep *sweep, SideName side);

// What --threshold, --budget and --timeout come to, for a case and one of its recipes.
Allowance sweep_allowance(const Sweep *sweep, const PlannedCase *planned, const Recipe *recipe);
