// Shares a list of items among the devices, with a thread for each. `slots` are DeviceSlot. After
// an error no further item is started.
#pragma once

#include "execute/device_slot.h"

typedef struct {
    bool (*run)(DeviceSlot *slot, void *item, void *context, GError **error);
    // The result whose device must do the item. With NULL here, each device takes the next item
    // when it is free.
    const Result *(*result_of)(void *item, void *context);
    void *context;
} DeviceJob;

bool share_among_devices(GPtrArray *slots, GPtrArray *items, const DeviceJob *job, GError **error);
