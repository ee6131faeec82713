// A device's roofline: published peaks where the hardware table has them, else measured ones.
#pragma once

#include "build/pool.h"
#include "execute/device_slot.h"
#include "suite/plan.h"

typedef struct {
    json_object *traits;   // from the hardware table
    json_object *measured; // NULL unless a case needs it
} Roofs;

// Measures what the plan needs and the table lacks, once for each device model and timing mode.
bool roofs_complete(Roofs *roofs, GPtrArray *plan, DeviceSlot *slot, BuildPool *pool,
                    GError **error);

// Fills in the rates and the efficiency of a timed result.
void roofs_rate(const Roofs *roofs, const PlannedCase *planned, Result *result);
