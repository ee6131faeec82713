// --across AXIS=A:B: the cases with A become the old side of those with B.
#pragma once

#include "plan/sweep.h"

// Splits the new side's cases between the two sides, and drops those with other values. Each old
// case is compared under its partner's key. Gives the old side's label, such as "unroll=1".
const char *across_split(Sweep *sweep, const char *option, GError **error);
