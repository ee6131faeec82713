#include "pipeline/racing.h"

#include "pipeline/duel.h"
#include "pipeline/trial.h"
#include "stats/racing.h"

typedef struct {
    const PlannedCase *planned;
    Result *result;
    Kernel kernel;
    bool was_examined;
} Entrant;

// The configs of one problem that share their buffers.
typedef struct {
    const Station *station;
    GArray *entrants;
    GError *error;
} Meeting;

static Entrant *entrant_at(const Meeting *meeting, int index) {
    return &g_array_index(meeting->entrants, Entrant, index);
}

static void record_time(const Meeting *meeting, Entrant *entrant, const Series *series,
                        const char *stage) {
    const Timer *timer = rig_timer(meeting->station->rig);
    entrant->result->time =
        series->count < 5
            ? (Timing){race_time(series->ns, series->count), NAN, NAN, series->count}
            : timing_of(estimate_time(series->ns, series->count, timer), series->count);
    entrant->result->resolution_ns = timer->resolution_ns;
    roofs_rate(&meeting->station->sweep->roofs, entrant->planned, entrant->result);
    samples_append(meeting->station->samples, &entrant->planned->key, stage, "new", series);
}

// A heat that fails does not say whose fault it was, so each runs alone. If all pass, the last
// goes.
static bool eject_culprits(Meeting *meeting, GPtrArray *field, const StopRule *rule) {
    bool found = false;
    const char *heat_fault;
    if (!take_case_error(&meeting->error, &heat_fault))
        return false;
    FOR_EACH (Entrant, entrant, field) {
        TimingRequest alone = {&entrant->kernel, 1, GOAL_TIMES, *rule};
        g_autoptr(GPtrArray) samples = rig_time(meeting->station->rig, &alone, &meeting->error);
        if (samples && !found && entrant_index + 1 == field->len)
            fail_case(&meeting->error, STATUS_CRASHED,
                      "a heat that it was in failed, though no kernel of it fails alone: %s",
                      heat_fault);
        found |= meeting->error != NULL;
        if (meeting->error && !record_case_failure(meeting->station->sweep, entrant->result,
                                                   rig_log(meeting->station->rig), &meeting->error))
            return false;
    }
    return true;
}

static GPtrArray *time_field(Meeting *meeting, GPtrArray *field, bool is_final,
                             const StopRule *rule) {
    Kernel kernels[HEAT_SIZE];
    FOR_EACH (Entrant, entrant, field)
        kernels[entrant_index] = entrant->kernel;
    TimingRequest request = {kernels, field->len, is_final ? GOAL_FINAL : GOAL_HEAT, *rule};
    return rig_time(meeting->station->rig, &request, &meeting->error);
}

static bool run_heat(const int *entrants, int size, bool is_final, double *times, int *winner,
                     void *context) {
    Meeting *meeting = context;
    g_autoptr(FileLock) lock = rig_lock(meeting->station->rig, &meeting->error);
    Allowance allowance =
        sweep_allowance(meeting->station->sweep, entrant_at(meeting, entrants[0])->planned);
    StopRule rule = rule_for_race(allowance, is_final);
    g_autoptr(GPtrArray) field = g_ptr_array_new();
    g_autoptr(GPtrArray) samples = NULL;
    while (lock && !samples) {
        g_ptr_array_set_size(field, 0);
        for (int i = 0; i < size; i++)
            if (entrant_at(meeting, entrants[i])->result->status == STATUS_OK)
                g_ptr_array_add(field, entrant_at(meeting, entrants[i]));
        samples = field->len ? time_field(meeting, field, is_final, &rule) : g_ptr_array_new();
        if (!samples && !eject_culprits(meeting, field, &rule))
            return false;
    }
    if (!samples)
        return false;
    FOR_EACH (Entrant, entrant, field)
        record_time(meeting, entrant, samples->pdata[entrant_index], is_final ? "final" : "heat");

    int counts[HEAT_SIZE];
    for (int i = 0; i < size; i++) {
        const Timing *time = &entrant_at(meeting, entrants[i])->result->time;
        times[i] = time->ns;
        counts[i] = (int)time->samples;
    }
    *winner = heat_winner(times, counts, size);
    return true;
}

// A heat goes by the best launches, and looks at no output. So its winner is timed alone and
// checked. Gives false only for an error that ends the run.
static bool examine_winner(const Station *station, Entrant *entrant, bool *holds, GError **error) {
    const Sweep *sweep = station->sweep;
    StopRule rule = rule_for_timing(sweep_allowance(sweep, entrant->planned));
    rule.precision = 1;
    g_autoptr(FileLock) lock = rig_lock(station->rig, error);
    CheckMemory memory = {0};
    Checking checking;
    if (!lock ||
        !checking_start(&checking, station, entrant->planned, &entrant->kernel, &memory, error))
        return false;
    TimingRequest request = {&entrant->kernel, 1, GOAL_TIMES, rule, &checking.check};
    g_autoptr(GPtrArray) samples =
        checking_prepare(&checking, error) ? rig_time(station->rig, &request, error) : NULL;
    *holds = false;
    if (!samples)
        return record_case_failure(sweep, entrant->result, rig_log(station->rig), error);
    const Series *series = samples->pdata[0];
    Estimate time = time_with_slow_launches(series, rig_timer(station->rig), rule.threshold);
    *holds = time.value == estimate_time(series->ns, series->count, rig_timer(station->rig)).value;
    if (!*holds)
        result_retime(entrant->result, timing_of(time, series->count));
    return true;
}

static Entrant *fastest_entrant(const Meeting *meeting) {
    Entrant *fastest = NULL;
    for (guint i = 0; i < meeting->entrants->len; i++) {
        Entrant *entrant = entrant_at(meeting, (int)i);
        if (result_is_timed(entrant->result) &&
            (!fastest || entrant->result->time.ns < fastest->result->time.ns))
            fastest = entrant;
    }
    return fastest;
}

// While the leader turns out wrong or slow in some launches, the next takes its place.
static bool settle_winner(const Meeting *meeting, Entrant **leader, GError **error) {
    bool has_rivals = meeting->entrants->len > 1 && *leader && !(*leader)->kernel.reader.call;
    while (has_rivals && *leader && !(*leader)->was_examined) {
        bool holds;
        (*leader)->was_examined = true;
        if (!examine_winner(meeting->station, *leader, &holds, error))
            return false;
        if (!holds)
            *leader = fastest_entrant(meeting);
    }
    return true;
}

// Configs whose buffers differ cannot share a heat. Each such group has a winner, and the fastest
// wins.
bool race_configs(const Station *station, GPtrArray *planned_cases, GPtrArray *results,
                  const Result **winner, GError **error) {
    g_autoptr(GHashTable) raced = g_hash_table_new(NULL, NULL);
    *winner = NULL;
    FOR_EACH (Result, first, results) {
        if (first->status != STATUS_OK || !g_hash_table_add(raced, (char *)first->buffers))
            continue;
        g_autoptr(GArray) entrants = g_array_new(false, false, sizeof(Entrant));
        FOR_EACH (Result, result, results) {
            Entrant entrant = {planned_cases->pdata[result_index], result};
            if (result->status != STATUS_OK || result->buffers != first->buffers)
                continue;
            if (!sweep_case_kernel(station->sweep, entrant.planned, &entrant.kernel, error))
                return false;
            if (!result->known_failure)
                g_array_append_val(entrants, entrant);
        }
        Meeting meeting = {station, entrants, NULL};
        int index;
        if (!run_tournament((int)entrants->len, &(Track){run_heat, &meeting}, &index)) {
            g_propagate_error(error, meeting.error);
            return false;
        }
        Entrant *leader = index < 0 ? NULL : entrant_at(&meeting, index);
        if (!settle_winner(&meeting, &leader, error))
            return false;
        if (leader && (!*winner || leader->result->time.ns < (*winner)->time.ns))
            *winner = leader->result;
    }
    return true;
}
