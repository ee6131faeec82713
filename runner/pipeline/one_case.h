// One case from its build to its first verdict: checked alone, then timed alone or beside its old
// kernel.
#pragma once

#include "pipeline/checking.h"
#include "pipeline/yardstick.h"

// What the cases of one problem share. Start it as zeros.
typedef struct {
    CheckMemory checks;
    YardstickMemory yardstick;
} ProblemMemory;

typedef struct {
    SideName side;
    const PlannedCase *planned;
    RunJob job; // how far it goes
    Work work;  // as the journal has it. Only WORK_CASE is compared with the old side
    ProblemMemory *memory;
} CaseOrder;

// The caller owns both.
typedef struct {
    Result *result;
    Comparison *comparison; // NULL when there is no old side, or the case is skipped
} CaseRows;

// Does the work and records it, unless the journal has it. Whatever goes wrong with the case ends
// up in its result; an error means that the run cannot go on.
bool do_case(Sweep *sweep, DeviceSlot *slot, CaseOrder order, CaseRows *rows, GError **error);

// Moves a case's error into the result, and keeps its log. Any other error stays, and gives false.
bool record_case_failure(const Sweep *sweep, Result *result, GError **error);
