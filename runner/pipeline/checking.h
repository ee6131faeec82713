// The checks of one case: against its reference, and against the old kernel's output.
//
// Call checking_start, then check_new_kernel, then perhaps check_old_kernel. Before each timing,
// checking_prepare gives the checks that follow it their expected outputs.
#pragma once

#include "plan/sweep.h"

// What the cases of one problem share.
typedef struct {
    // So that a reference that hangs costs one time-out, and not one a case.
    const char *failed_reference;
    Status status;
    const char *note, *log;
    // In `tune` with no reference: the first config that ran, which the others must agree with.
    Kernel first_kernel;
    const char *first_config;
    guint dissenters;
} CheckMemory;

typedef struct {
    const Station *station;
    const PlannedCase *planned;
    CheckMemory *memory;
    Kernel kernel;
    Kernel expected; // whose outputs it must give: the reference, another config, or itself
    Check check;
    const char *log; // of a reference that failed
} Checking;

// Fails the case if its reference does not build.
bool checking_start(Checking *checking, const Station *station, const PlannedCase *planned,
                    const Kernel *kernel, CheckMemory *memory, GError **error);
bool checking_prepare(Checking *checking, GError **error);

// Fills in what the kernel tells of itself. `twice` is for one that will not be timed.
bool check_new_kernel(Checking *checking, bool twice, Result *result, GError **error);

// Fails the case only if the old kernel cannot run. `*later` is what it must pass after a timing,
// and `*difference` how its output differs from the new kernel's, or NULL.
bool check_old_kernel(Checking *checking, const Kernel *old, Check *later, const char **difference,
                      GError **error);

// For a case whose old kernel did not run. `*difference` is how its output differs from the other
// side's sample of it, or from an old config of its problem if the config is new, or NULL.
bool compare_without_pair(Checking *checking, const Result *result, const char **difference,
                          GError **error);
