// Which of the other side's cases the suite has dropped, and which the run merely leaves out.
#pragma once

#include "plan/sweep.h"

// Sets the sweep's `absentees` and `succeeded_elsewhere`. The old side has all its results.
bool find_absentees(Sweep *sweep, const Filter *filter, GError **error);
