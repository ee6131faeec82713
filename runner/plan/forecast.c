#include "plan/forecast.h"

// What a case takes beside its launches; the least that a timing takes; and the share of its roof
// that a kernel with no stored time is taken to reach.
static const double HARNESS_S = 0.0006, SHORTEST_TIMING_S = 0.002, ASSUMED_EFFICIENCY = 0.3;
// The driver's start, and its context.
static const double GPU_START_S = 0.25;
// Of a cpu core, where the hardware table has nothing.
static const double PLAIN_FLOPS = 1e11, PLAIN_BYTES_PER_S = 3e10;

static double kernel_time_s(const Sweep *sweep, const PlannedCase *planned, bool *is_stored) {
    const Result *old = sweep_old_row(sweep, &planned->key);
    *is_stored = result_is_timed(old);
    if (*is_stored)
        return old->time.ns / 1e9;
    double flops = planned->dtype
                       ? json_get_number(json_get(sweep->roofs.traits, "flops"), planned->dtype)
                       : NAN;
    double least_s = fmax(planned->flops / fmax(flops, PLAIN_FLOPS),
                          planned->bytes / fmax(json_get_number(sweep->roofs.traits, "bytes_per_s"),
                                                PLAIN_BYTES_PER_S));
    return fmax(least_s, 0) / ASSUMED_EFFICIENCY;
}

// A kernel that is in the cache was probably built for the baseline, and is then timed alone.
static double case_time_s(const Session *session, const Sweep *sweep, double kernel_s,
                          bool is_paired) {
    double launches = session->settings->tunes ? 3 : kind_is_gpu(session->device.kind) ? 12 : 40;
    double flush_s = (double)sweep->mode.flush_bytes /
                     fmax(json_get_number(sweep->roofs.traits, "bytes_per_s"), PLAIN_BYTES_PER_S);
    if (session->settings->job != JOB_TIME)
        return HARNESS_S + kernel_s;
    return HARNESS_S + (is_paired ? 3 : 1) * fmax(session->settings->tunes ? 0 : SHORTEST_TIMING_S,
                                                  launches * (kernel_s + flush_s));
}

// Gives whether the request is in the cache.
static bool count_build(const Session *session, const char *request, GHashTable *cached,
                        Forecast *forecast, double *one_build_s) {
    if (request && !g_hash_table_contains(cached, request)) {
        bool is_cached = build_pool_has(session->pool, request);
        g_hash_table_insert(cached, (char *)request, GINT_TO_POINTER(is_cached));
        forecast->builds++;
        forecast->uncached_builds += !is_cached;
        if (!is_cached && isnan(*one_build_s)) {
            double start_s = seconds_now();
            build_pool_wait(session->pool, request);
            *one_build_s = seconds_now() - start_s;
        }
    }
    return g_hash_table_lookup(cached, request);
}

Forecast forecast_session(const Session *session, double *one_build_s) {
    Forecast forecast = {0};
    guint stored = 0;
    g_autoptr(GHashTable) cached = g_hash_table_new(NULL, NULL);
    FOR_EACH (Sweep, sweep, session->sweeps) {
        GPtrArray *plans[] = {sweep->plan, sweep->base_plan};
        for (size_t side = 0; side < G_N_ELEMENTS(plans) && plans[side]; side++) {
            FOR_EACH (PlannedCase, planned, plans[side]) {
                *(planned->skip ? &forecast.skipped : &forecast.cases) += side == 0;
                if (planned->skip)
                    continue;
                bool is_stored, is_cached = count_build(session, planned->build, cached, &forecast,
                                                        one_build_s);
                count_build(session, planned->reference_build, cached, &forecast, one_build_s);
                double kernel_s = kernel_time_s(sweep, planned, &is_stored);
                forecast.measure_s +=
                    case_time_s(session, sweep, kernel_s, is_stored && !is_cached);
                stored += is_stored;
            }
        }
    }
    int cores = MIN(session->settings->jobs, (int)g_get_num_processors());
    forecast.build_s = forecast.uncached_builds
                           ? ceil((double)forecast.uncached_builds / cores) * *one_build_s
                           : 0;
    forecast.measure_s /= session->devices->len;
    forecast.total_s = kind_is_gpu(session->device.kind)
                           ? GPU_START_S + fmax(forecast.build_s, forecast.measure_s)
                           : forecast.build_s + forecast.measure_s;
    forecast.from_baseline = 2 * stored > forecast.cases;
    return forecast;
}
