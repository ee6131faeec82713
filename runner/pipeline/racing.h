// Finds the fastest of one side's configs of one problem, on the device.
#pragma once

#include "plan/sweep.h"

// For `tune`. `results` are those of checking the configs. Each gets a rough time, or the fault
// that it shows. `*winner` is NULL if none can run.
bool race_configs(const Sweep *sweep, DeviceSlot *slot, SideName side, GPtrArray *results,
                  const Result **winner, GError **error);

// For configs that have been timed, fastest first. Times that were taken one after another are too
// rough to rank close ones, so those run together. Hold the slot.
bool rank_close_configs(const Sweep *sweep, DeviceSlot *slot, SideName side, GPtrArray *results,
                        StopRule rule, const Result **best, GError **error);
