// One device of a run, as one thread uses it. The session owns the slots, and prepares them for
// each suite and stage.
//
// Hold the device with slot_hold while anything is launched on it.
#pragma once

#include "base/lock.h"
#include "execute/worker_client.h"
#include "model/progress.h"
#include "model/run.h"

typedef struct {
    DeviceFacts device;
    WorkerClient *worker; // NULL when nothing is to be launched
    const Environment *environment;
    Progress *progress;
    GString *samples; // rows of samples.csv that wait for their entry in the journal
    FileLock *lock;   // while the device is held
} DeviceSlot;

// With no worker yet.
DeviceSlot *slot_new(const DeviceFacts *device);
void slot_free(DeviceSlot *slot);

// Keeps other perfsweep processes off the device, until it is let go.
typedef DeviceSlot DeviceHold;
DeviceHold *slot_hold(DeviceSlot *slot, GError **error);
void slot_let_go(DeviceHold *hold);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceHold, slot_let_go)

// Within a long hold: another process that waits for the device gets its turn.
bool slot_give_way(DeviceSlot *slot, GError **error);
