// The first timing of a sweep's cases, a problem at a time on each device. `slots` are DeviceSlot.
#pragma once

#include "plan/sweep.h"

// For an old side that is built: checks its cases, which gives it its results. Call it first.
bool check_old_side(Sweep *sweep, GPtrArray *slots, GError **error);

// Gives the sweep its new results, its comparisons and its problems.
bool measure_new_side(Sweep *sweep, GPtrArray *slots, GError **error);
