// Measures a device's roofs, for devices that the hardware table does not list.
#pragma once

#include "worker/timing.h"

// Adds to `reply` the members "flops", by type, and "bandwidth": a list of working-set sizes with
// their rates, in the stopwatch's cache mode.
bool measure_peaks(OpenDevice *device, Stopwatch *stopwatch, void *module, json_object *reply,
                   GError **error);
