// Finds the fastest of one problem's configs, on the device.
#pragma once

#include "plan/sweep.h"

// `results` are those of checking `planned_cases`, in their order. Each gets a rough time, or the
// fault that it shows. `*winner` is NULL if none can run.
bool race_configs(const Station *station, GPtrArray *planned_cases, GPtrArray *results,
                  const Result **winner, GError **error);
