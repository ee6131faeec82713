// Decides in which process a kernel runs, so that no side can change the other's time or result.
//
// On a cpu, only code that merely computes runs in the worker; see code/sharing.h. Any other gets a
// process for its side, config and code. On a GPU a process is dear, so only a library that would
// meet another gets one, for its side.
#pragma once

#include "plan/sweep.h"

// Each sets the kernel's process, with its environment and working folder.
void place_built_kernel(const Sweep *sweep, SideName side, const PlannedCase *planned,
                        const Recipe *recipe, Kernel *kernel);
void place_stored_kernel(const Sweep *sweep, const CaseKey *key, Kernel *kernel);

// Whether the sweep loads a library into the worker itself, which then serves no other such sweep.
bool loads_library_in_worker(const Sweep *sweep);
