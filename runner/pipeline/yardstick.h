// The library that a suite measures itself by. It is timed once a problem, and never gates.
#pragma once

#include "plan/sweep.h"

typedef struct {
    const char *program; // of the problem that it was timed for
    const char *name;    // with the reason, if it could not be timed
    double ns;
} YardstickMemory;

// For a case that has just been checked and timed.
bool yardstick_rate(const Sweep *sweep, DeviceSlot *slot, const PlannedCase *planned,
                    YardstickMemory *memory, Result *result, GError **error);
