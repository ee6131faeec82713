#include "execute/device_pool.h"

typedef struct {
    GPtrArray *slots, *items;
    const DeviceJob *job;
    guint next; // of the items, where any device may do any
    gint has_failed;
} Sharing;

typedef struct {
    Sharing *sharing;
    DeviceSlot *slot;
    GThread *thread;
    GError *error;
} DeviceThread;

// A run may be resumed on other devices. Then the first will do.
static DeviceSlot *slot_that_timed(GPtrArray *slots, const Result *result) {
    FOR_EACH (DeviceSlot, slot, slots)
        if (slot->environment->id == result->environment)
            return slot;
    return slots->pdata[0];
}

static void *do_items(void *data) {
    DeviceThread *own = data;
    Sharing *sharing = own->sharing;
    const DeviceJob *job = sharing->job;
    for (guint looked_at = 0; !g_atomic_int_get(&sharing->has_failed); looked_at++) {
        guint index = job->result_of ? looked_at : (guint)g_atomic_int_add(&sharing->next, 1);
        if (index >= sharing->items->len)
            break;
        void *item = sharing->items->pdata[index];
        if (job->result_of &&
            slot_that_timed(sharing->slots, job->result_of(item, job->context)) != own->slot)
            continue;
        if (!job->run(own->slot, item, job->context, &own->error))
            g_atomic_int_set(&sharing->has_failed, true);
    }
    return NULL;
}

bool share_among_devices(GPtrArray *slots, GPtrArray *items, const DeviceJob *job, GError **error) {
    Sharing sharing = {slots, items, job};
    g_autofree DeviceThread *threads = g_new0(DeviceThread, slots->len);
    for (guint i = 0; i < slots->len; i++) {
        threads[i] = (DeviceThread){&sharing, slots->pdata[i]};
        if (i > 0)
            threads[i].thread = g_thread_new("device", do_items, &threads[i]);
    }
    do_items(&threads[0]);
    for (guint i = 0; i < slots->len; i++) {
        if (threads[i].thread)
            g_thread_join(threads[i].thread);
        if (threads[i].error && !*error)
            g_propagate_error(error, g_steal_pointer(&threads[i].error));
        g_clear_error(&threads[i].error);
    }
    return !sharing.has_failed;
}
