// One case from build to first verdict: checked alone, then timed alone or beside its old kernel.
#pragma once

#include "pipeline/checking.h"
#include "pipeline/yardstick.h"

// What the cases of one problem share.
typedef struct {
    CheckMemory checks;
    YardstickMemory yardstick;
} ProblemMemory;

typedef struct {
    Result *result;
    Comparison *comparison; // NULL when there is no other side, or the case is skipped
} Tried;

// Goes as far as `job` says, unless the journal has the case under `stage`, and records it there.
// Whatever goes wrong with the case ends up in its result; an error means that the run cannot go
// on. With `compare` unset the other side is ignored.
bool try_case_once(const Station *station, const char *stage, const PlannedCase *planned,
                   RunJob job, bool compare, ProblemMemory *memory, Tried *tried, GError **error);

// Moves a CASE_ERROR into the result, and keeps the log. Any other error stays, and gives false.
bool record_case_failure(const Sweep *sweep, Result *result, const char *log, GError **error);
