// The first half of `tune`: finds each problem's best config on each side. Only the winners are
// chosen, and the rest of the pipeline measures those again and compares them, as in any run.
#pragma once

#include "plan/sweep.h"

// `slots` are DeviceSlot.
bool choose_winners(Sweep *sweep, GPtrArray *slots, GError **error);
