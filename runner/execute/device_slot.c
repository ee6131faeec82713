#include "execute/device_slot.h"

// The other run's turn is one case: a few checks and timings, each within its --timeout.
enum { TIMEOUTS_IN_A_TURN = 10 };
// A process that waits for the lock needs a moment to wake and take it.
enum { WAKING_US = 1000 };

DeviceSlot *slot_new(const DeviceFacts *device) {
    return g_memdup2(&(DeviceSlot){*device, .samples = g_string_new(NULL)}, sizeof(DeviceSlot));
}

void slot_free(DeviceSlot *slot) {
    g_clear_pointer(&slot->worker, worker_client_free);
    g_string_free(slot->samples, true);
    g_free(slot);
}

DeviceHold *slot_hold(DeviceSlot *slot, GError **error) {
    // Not under TMPDIR, which differs between users and between jobs.
    const char *folder = g_getenv("PERFSWEEP_LOCK_DIR");
    const char *path =
        intern_printf("%s/perfsweep-%s.lock", folder ? folder : "/tmp", slot->device.unit);
    LockWait wait = {"Another perfsweep is using the device; taking turns with it.",
                     TIMEOUTS_IN_A_TURN * slot->worker->mode.timeout_s};
    slot->lock = file_lock(path, &wait, error);
    return slot->lock ? slot : NULL;
}

void slot_let_go(DeviceHold *hold) {
    g_clear_pointer(&hold->lock, file_unlock);
}

bool slot_give_way(DeviceSlot *slot, GError **error) {
    slot_let_go(slot);
    g_usleep(WAKING_US);
    return slot_hold(slot, error) != NULL;
}
