// The first timing of a sweep's cases, a problem at a time on each device.
#pragma once

#include "execute/device_pool.h"
#include "report/text/progress.h"

// Under --against and --across: checks the other side's cases, which become the sweep's base.
bool measure_base_plan(Sweep *sweep, GArray *stations, Progress *progress, GError **error);

// Adds the sweep's results, comparisons and problems to its run.
bool measure_plan(Sweep *sweep, GArray *stations, Progress *progress, GError **error);
