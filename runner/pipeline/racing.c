#include "pipeline/racing.h"

#include "judge/problem.h"
#include "pipeline/one_case.h"
#include "pipeline/pairing.h"
#include "plan/case_kernels.h"
#include "stats/racing.h"

// Fewer rounds give no interval.
enum { ROUNDS_FOR_INTERVAL = 5 };

// One side's configs of one problem that share their buffers.
typedef struct {
    const Sweep *sweep;
    DeviceSlot *slot;
    SideName side;
    GPtrArray *configs; // Result
    GError *error;
} Race;

static const PlannedCase *planned_of(const Race *race, const Result *config) {
    return side_planned(&race->sweep->sides[race->side], &config->key);
}

static Allowance allowance_of(const Race *race, const Result *config) {
    const PlannedCase *planned = planned_of(race, config);
    return sweep_allowance(race->sweep, planned, &planned->kernel);
}

// Gives a Measurement for each of up to HEAT_SIZE results.
static GPtrArray *time_together(const Race *race, Result *const *configs, guint count,
                                TimingRequest request, GError **error) {
    TimedKernel kernels[HEAT_SIZE];
    for (guint i = 0; i < count; i++) {
        kernels[i] = (TimedKernel){&configs[i]->key, race->side};
        g_autoptr(GError) absence = NULL;
        if (!kernel_of_result(race->sweep, race->side, configs[i], &kernels[i].kernel, &absence)) {
            fail_case(error, STATUS_BUILD_FAILED, "%s", absence->message);
            return NULL;
        }
    }
    request.kernels = kernels;
    request.count = count;
    return execute_timing(race->slot, &request, error);
}

bool rank_close_configs(const Sweep *sweep, DeviceSlot *slot, SideName side, GPtrArray *results,
                        StopRule rule, const Result **best, GError **error) {
    Result *const *configs = (Result **)results->pdata;
    guint count = problem_contenders(results);
    *best = configs[0];
    for (guint i = 0; i < count; i++)
        if (configs[i]->buffers != configs[0]->buffers)
            return true;
    if (count < 2)
        return true;
    g_autoptr(GPtrArray) measurements =
        time_together(&(Race){sweep, slot, side}, configs, count,
                      (TimingRequest){STAGE_RANKING, GOAL_TIMES, rule}, error);
    if (!measurements)
        return take_case_error(error, NULL);
    double shortest_ns = INFINITY;
    FOR_EACH (const Measurement, each, measurements) {
        if (each->time.ns < shortest_ns) {
            shortest_ns = each->time.ns;
            *best = configs[each_index];
        }
    }
    return true;
}

// A race goes by the typical launch.
static void record_time(const Race *race, Result *config, const Measurement *measurement) {
    const Series *series = measurement->series;
    config->time = series->count < ROUNDS_FOR_INTERVAL
                       ? (Timing){race_time(series->ns, series->count), NAN, NAN, series->count}
                       : timing_of(estimate_time(series->ns, series->count, &measurement->timer),
                                   series->count);
    config->resolution_ns = measurement->timer.resolution_ns;
    roofs_rate(&race->sweep->roofs, planned_of(race, config), config);
}

// A heat that fails does not say whose fault it was, so each runs alone. If all pass, the last
// goes.
static bool eject_culprits(Race *race, GPtrArray *running, StopRule rule) {
    bool has_found = false;
    const char *heat_fault;
    if (!take_case_error(&race->error, &heat_fault))
        return false;
    FOR_EACH (Result, config, running) {
        g_autoptr(GPtrArray) alone = time_together(
            race, &config, 1, (TimingRequest){STAGE_BLAME, GOAL_TIMES, rule}, &race->error);
        if (alone && !has_found && config_index + 1 == running->len)
            fail_case(&race->error, STATUS_CRASHED,
                      "a heat that it was in failed, though no kernel of it fails alone: %s",
                      heat_fault);
        has_found |= race->error != NULL;
        if (race->error && !record_case_failure(race->sweep, config, &race->error))
            return false;
    }
    return true;
}

// Times those that are still ok, until a heat of them does not fail.
static bool time_heat(Race *race, const int *contenders, int size, bool is_final) {
    Result *const *configs = (Result **)race->configs->pdata;
    StopRule rule = rule_for_race(allowance_of(race, configs[contenders[0]]), is_final);
    TimingRequest request = {is_final ? STAGE_FINAL : STAGE_HEAT, is_final ? GOAL_FINAL : GOAL_HEAT,
                             rule};
    for (;;) {
        g_autoptr(GPtrArray) running = g_ptr_array_new();
        for (int i = 0; i < size; i++)
            if (configs[contenders[i]]->status == STATUS_OK)
                g_ptr_array_add(running, configs[contenders[i]]);
        if (!running->len)
            return true;
        g_autoptr(GPtrArray) measurements =
            time_together(race, (Result **)running->pdata, running->len, request, &race->error);
        if (measurements) {
            FOR_EACH (Result, config, running)
                record_time(race, config, measurements->pdata[config_index]);
            return true;
        }
        if (!eject_culprits(race, running, rule))
            return false;
    }
}

static bool run_heat(const int *contenders, int size, bool is_final, double *times, int *winner,
                     void *context) {
    Race *race = context;
    g_autoptr(DeviceHold) hold = slot_hold(race->slot, &race->error);
    if (!hold || !time_heat(race, contenders, size, is_final))
        return false;
    int counts[HEAT_SIZE];
    for (int i = 0; i < size; i++) {
        const Result *config = race->configs->pdata[contenders[i]];
        times[i] = config->time.ns;
        counts[i] = (int)config->time.samples;
    }
    *winner = heat_winner(times, counts, size);
    return true;
}

// A heat goes by the best launches, and looks at no output. So its winner is timed alone and
// checked. Gives false only for an error that ends the run.
static bool examine_winner(const Race *race, Result *config, bool *holds, GError **error) {
    StopRule rule = rule_for_timing(allowance_of(race, config));
    rule.precision = 1;
    Checking checking = {race->sweep, race->slot, planned_of(race, config), &(CheckMemory){0}};
    g_autoptr(DeviceHold) hold = slot_hold(race->slot, error);
    if (!hold || !kernel_of_result(race->sweep, race->side, config, &checking.kernel, error) ||
        !checking_start(&checking, race->side, error))
        return false;
    TimedKernel timed = {&config->key, race->side, checking.kernel, checking.check};
    g_autoptr(GPtrArray) measurements = NULL;
    if (checking_prepare(&checking, error))
        measurements = execute_timing(
            race->slot, &(TimingRequest){STAGE_WINNER, GOAL_TIMES, rule, &timed, 1}, error);
    *holds = false;
    if (!measurements)
        return record_case_failure(race->sweep, config, error);
    const Measurement *alone = measurements->pdata[0];
    bool has_slow_launches =
        alone->time.ns >
        estimate_time(alone->series->ns, alone->series->count, &alone->timer).value;
    if (has_slow_launches)
        result_retime(config, alone->time);
    *holds = !has_slow_launches;
    return true;
}

static Result *fastest_of(GPtrArray *configs) {
    Result *fastest = NULL;
    FOR_EACH (Result, config, configs)
        if (result_is_timed(config) && (!fastest || config->time.ns < fastest->time.ns))
            fastest = config;
    return fastest;
}

// While the leader turns out wrong or slow in some launches, the next takes its place.
static bool settle_winner(const Race *race, Result **leader, GError **error) {
    if (!*leader || race->configs->len == 1 ||
        executor_of(recipe_kind(&planned_of(race, *leader)->kernel))->has_own_buffers)
        return true;
    g_autoptr(GHashTable) examined = g_hash_table_new(NULL, NULL);
    while (*leader && g_hash_table_add(examined, *leader)) {
        bool holds;
        if (!examine_winner(race, *leader, &holds, error))
            return false;
        if (!holds)
            *leader = fastest_of(race->configs);
    }
    return true;
}

// Configs whose buffers differ cannot share a heat. Each such group has a winner, and the fastest
// wins.
bool race_configs(const Sweep *sweep, DeviceSlot *slot, SideName side, GPtrArray *results,
                  const Result **winner, GError **error) {
    g_autoptr(GHashTable) raced = g_hash_table_new(NULL, NULL);
    *winner = NULL;
    FOR_EACH (const Result, first, results) {
        if (first->status != STATUS_OK || !g_hash_table_add(raced, (char *)first->buffers))
            continue;
        g_autoptr(GPtrArray) configs = g_ptr_array_new();
        FOR_EACH (Result, result, results)
            if (result->status == STATUS_OK && result->buffers == first->buffers &&
                !result->known_failure)
                g_ptr_array_add(configs, result);
        Race race = {sweep, slot, side, configs};
        int index;
        if (!run_tournament((int)configs->len, &(Track){run_heat, &race}, &index)) {
            g_propagate_error(error, race.error);
            return false;
        }
        Result *leader = index < 0 ? NULL : configs->pdata[index];
        if (!settle_winner(&race, &leader, error))
            return false;
        if (leader && (!*winner || leader->time.ns < (*winner)->time.ns))
            *winner = leader;
    }
    return true;
}
