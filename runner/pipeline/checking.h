// The checks of one case: against its reference, and against the old kernel's output.
//
// Call checking_start, hold the slot, then call check_new_kernel, and perhaps check_old_kernel.
// Before each timing, checking_prepare gives the checks that follow it their expected outputs.
#pragma once

#include "plan/sweep.h"

// What the cases of one problem share. Start it as zeros.
typedef struct {
    // So that a reference that hangs costs one time-out, and not one a case.
    const char *failed_reference; // its program
    Status status;
    const char *note, *log;
    // In `tune` with no reference: the first config that ran, which the others must agree with.
    Kernel first_kernel;
    const char *first_config;
    guint dissenters;
} CheckMemory;

typedef struct {
    const Sweep *sweep;
    DeviceSlot *slot;
    const PlannedCase *planned;
    CheckMemory *memory;
    Kernel kernel;
    Kernel expected; // whose outputs it must give: the reference, another config, or itself
    Check check;
} Checking;

// The caller has set the first five members. Fails the case if its reference does not build.
bool checking_start(Checking *checking, SideName side, GError **error);
bool checking_prepare(Checking *checking, GError **error);

// `twice` is for a kernel that will not be timed.
bool check_new_kernel(Checking *checking, bool twice, CheckReply *reply, GError **error);

// Fails the case only if the old kernel cannot run. `*later` is what it must pass after a timing,
// and `*difference` how its output differs from the new kernel's, or NULL.
bool check_old_kernel(Checking *checking, const Kernel *old, Check *later, const char **difference,
                      GError **error);

// For a case whose old kernel did not run. `*difference` is how its output differs from the old
// side's sample of it, or from an old config of its problem if the config is new, or NULL.
bool compare_without_pair(Checking *checking, const Result *result, const char **difference,
                          GError **error);
