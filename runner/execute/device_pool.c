#include "execute/device_pool.h"

typedef struct {
    const Station *station;
    GPtrArray *items;
    guint *next;
    gint *stopped;
    StationJob job;
    void *context;
    GError *error;
} Hand;

static void *work(void *data) {
    Hand *hand = data;
    for (guint i; !g_atomic_int_get(hand->stopped) &&
                  (i = g_atomic_int_add(hand->next, 1)) < hand->items->len;)
        if (!hand->job(hand->station, hand->items->pdata[i], hand->context, &hand->error))
            g_atomic_int_set(hand->stopped, true);
    return NULL;
}

static bool run_hands(GArray *stations, GPtrArray *const *lists, bool share_one_list,
                      StationJob job, void *context, GError **error) {
    guint count = stations->len;
    g_autofree Hand *hands = g_new0(Hand, count);
    g_autofree guint *next = g_new0(guint, count);
    g_autofree GThread **threads = g_new0(GThread *, count);
    gint stopped = false;
    for (guint i = 0; i < count; i++) {
        guint list = share_one_list ? 0 : i;
        hands[i] = (Hand){&g_array_index(stations, Station, i),
                          lists[list],
                          &next[list],
                          &stopped,
                          job,
                          context,
                          NULL};
        threads[i] = i ? g_thread_new("device", work, &hands[i]) : NULL;
    }
    work(&hands[0]);
    for (guint i = 0; i < count; i++) {
        if (threads[i])
            g_thread_join(threads[i]);
        if (hands[i].error && !*error)
            g_propagate_error(error, g_steal_pointer(&hands[i].error));
        g_clear_error(&hands[i].error);
    }
    return !stopped;
}

bool crew_share(GArray *stations, GPtrArray *items, StationJob job, void *context, GError **error) {
    return run_hands(stations, &items, true, job, context, error);
}

GPtrArray *crew_lists_new(GArray *stations) {
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    while (lists->len < stations->len)
        g_ptr_array_add(lists, g_ptr_array_new());
    return lists;
}

// A run may be resumed on other devices. Then any will do.
void crew_list_for(GPtrArray *lists, GArray *stations, const Result *result, void *item) {
    guint chosen = 0;
    for (guint i = stations->len; i-- > 0;)
        if (g_array_index(stations, Station, i).environment->id == result->environment)
            chosen = i;
    g_ptr_array_add(lists->pdata[chosen], item);
}

bool crew_assign(GArray *stations, GPtrArray *lists, StationJob job, void *context,
                 GError **error) {
    return run_hands(stations, (GPtrArray *const *)lists->pdata, false, job, context, error);
}
