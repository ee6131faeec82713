// The first half of `tune`: finds each problem's best config on each side. Only the winners stay in
// the plans, and the rest of the pipeline measures those again and compares them, as in any run.
#pragma once

#include "execute/device_pool.h"
#include "report/text/progress.h"

bool keep_winners(Sweep *sweep, GArray *stations, Progress *progress, GError **error);
