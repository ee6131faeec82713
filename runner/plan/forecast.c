#include "plan/forecast.h"

#include "plan/cost.h"

// The driver's start, and its context.
static const double GPU_START_S = 0.25;

typedef struct {
    Forecast forecast;
    GHashTable *cached; // whether each request is
    double *one_build_s;
    guint stored; // cases whose kernel's time is known
} Counting;

// Gives whether the request is in the cache.
static bool count_build(Counting *counting, BuildPool *pool, const char *request) {
    if (request && !g_hash_table_contains(counting->cached, request)) {
        bool is_cached = build_pool_has(pool, request);
        g_hash_table_insert(counting->cached, (char *)request, GINT_TO_POINTER(is_cached));
        counting->forecast.builds++;
        counting->forecast.uncached_builds += !is_cached;
        if (!is_cached && isnan(*counting->one_build_s)) {
            double start_s = seconds_now();
            build_pool_wait(pool, request);
            *counting->one_build_s = seconds_now() - start_s;
        }
    }
    return g_hash_table_lookup(counting->cached, request);
}

// A kernel that is in the cache was probably built for the baseline, and is then timed alone.
static void count_work(Counting *counting, const Sweep *sweep, const PlannedCase *planned) {
    bool is_cached = count_build(counting, sweep->pool, planned->kernel.build);
    count_build(counting, sweep->pool, planned->reference.build);
    const Result *old = side_result(&sweep->sides[SIDE_OLD], &planned->key);
    bool is_stored = result_is_timed(old);
    double kernel_s = is_stored ? old->time.ns / 1e9 : guessed_kernel_s(sweep, planned);
    counting->forecast.measure_s += case_cost_s(sweep, kernel_s, is_stored && !is_cached);
    counting->stored += is_stored;
}

static void count_sweep(Counting *counting, const Sweep *sweep) {
    FOR_EACH (const PlannedCase, planned, sweep->sides[SIDE_NEW].plan) {
        if (planned->skip) {
            counting->forecast.skipped++;
        } else {
            counting->forecast.cases++;
            count_work(counting, sweep, planned);
        }
    }
    FOR_EACH (const PlannedCase, planned, sweep->sides[SIDE_OLD].plan)
        if (!planned->skip)
            count_work(counting, sweep, planned);
}

Forecast forecast_session(const Session *session, double *one_build_s) {
    g_autoptr(GHashTable) cached = g_hash_table_new(NULL, NULL);
    Counting counting = {.cached = cached, .one_build_s = one_build_s};
    FOR_EACH (const Sweep, sweep, session->sweeps)
        count_sweep(&counting, sweep);
    Forecast forecast = counting.forecast;
    int cores = MIN(session->settings->jobs, (int)g_get_num_processors());
    if (forecast.uncached_builds)
        forecast.build_s = ceil((double)forecast.uncached_builds / cores) * *one_build_s;
    forecast.measure_s /= session->slots->len;
    forecast.total_s = kind_is_gpu(session->device.kind)
                           ? GPU_START_S + fmax(forecast.build_s, forecast.measure_s)
                           : forecast.build_s + forecast.measure_s;
    forecast.from_baseline = 2 * counting.stored > forecast.cases;
    return forecast;
}
