// The second timing of every suspected change. What one process gets wrong, through where its code
// and buffers happen to lie, a fresh process does not get wrong in the same way.
#pragma once

#include "plan/sweep.h"

// How many of the sweep's comparisons need confirming.
guint count_suspects(const Sweep *sweep);

// Each suspect goes back to the device that first timed it. `suspects` is the number in the whole
// run. The caller has retired the first workers.
bool confirm_sweep(const Sweep *sweep, GPtrArray *slots, guint suspects, GError **error);
