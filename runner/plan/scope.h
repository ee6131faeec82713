// Which of the other side's cases the suite has dropped, and which the run merely leaves out.
#pragma once

#include "plan/sweep.h"

// Sets the sweep's `absentees` and `unrivalled`.
bool find_absentees(Sweep *sweep, const Filter *filter, GError **error);
