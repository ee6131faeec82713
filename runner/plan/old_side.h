// Opens what a suite is compared with: its baseline, a revision, the suite with other parameters,
// or another value of an axis.
#pragma once

#include "plan/sweep.h"

// The sweep has its new side, from `file`. `filter` is the run's, and may be NULL.
bool open_old_side(Sweep *sweep, const char *file, const Filter *filter, GError **error);
