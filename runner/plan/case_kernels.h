// The kernel of a side's case, ready to execute: from the build pool, or from a baseline. Each
// comes with its place to run; see placement.h. Safe to call from any thread.
#pragma once

#include "plan/sweep.h"

// `recipe` is one of the case's own. Waits for the build; a failed one is a case's error.
bool built_kernel(const Sweep *sweep, SideName side, const PlannedCase *planned,
                  const Recipe *recipe, Kernel *kernel, GError **error);

// The kernel behind one of the side's results. A baseline's is copied into the run, and fails,
// saying why, if it cannot be replayed.
bool kernel_of_result(const Sweep *sweep, SideName side, const Result *result, Kernel *kernel,
                      GError **error);
