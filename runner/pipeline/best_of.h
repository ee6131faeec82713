// Pairs a problem's old best config with its new best, on the device.
#pragma once

#include "judge/problem.h"
#include "plan/sweep.h"

// Gives a first verdict, which problem_conclude completes, for the caller to free. NULL only on an
// error that ends the run.
Comparison *compare_best(const Sweep *sweep, DeviceSlot *slot, const Problem *problem,
                         GError **error);

// Times and judges two configs of the comparison's problem: the old side's, then the new side's.
// Hold the slot.
bool judge_two_configs(const Sweep *sweep, DeviceSlot *slot, const Result *const bests[SIDE_COUNT],
                       Stage stage, StopRule rule, Comparison *comparison, GError **error);
