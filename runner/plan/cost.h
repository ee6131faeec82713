// About how long a case takes to measure. --dry-run prints it, and shards are balanced by it.
#pragma once

#include "plan/sweep.h"

// From its FLOPs and bytes alone, so every machine with the same device gets the same.
double guessed_kernel_s(const Sweep *sweep, const PlannedCase *planned);

double case_cost_s(const Sweep *sweep, double kernel_s, bool is_paired);
