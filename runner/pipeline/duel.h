// Timings, with their samples kept: of one kernel, and of an old kernel alternated with a new one.
#pragma once

#include "plan/sweep.h"

typedef struct {
    const CaseKey *key;
    const char *stage; // how samples.csv labels them
    StopRule rule;
    bool load_backwards;
    Check old_check, new_check; // after the timing
} Bout;

typedef struct {
    Timing old, new;
    Finding finding;
} Duel;

// `side` labels the samples. The kernel must pass `new_check`.
bool time_alone(const Station *station, const Bout *bout, const char *side, const Kernel *kernel,
                Timing *timing, GError **error);
bool time_duel(const Station *station, const Bout *bout, const Kernel *old, const Kernel *new,
               Duel *duel, GError **error);

// Moves a case's own error into `message`, and leaves any other. Returns whether it was one.
bool take_case_error(GError **error, const char **message);

// A kernel that ran once and fails now cannot be trusted either way, so the comparison is broken.
// Any error but the case's own stays, and gives false.
bool absorb_later_fault(Comparison *comparison, GError **error);
