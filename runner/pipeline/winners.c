#include "pipeline/winners.h"

#include "base/text.h"
#include "judge/problem.h"
#include "pipeline/duel.h"
#include "pipeline/racing.h"
#include "pipeline/trial.h"

enum { OLD, NEW, SIDES };

// The journal's.
static const struct {
    const char *checked, *raced, *won;
} STAGES[SIDES] = {{"base-checked", "base-raced", "base-won"}, {"checked", "raced", "won"}};

// One side's configs of one problem.
typedef struct {
    GPtrArray *planned, *results; // in the same order
    const Result *winner;
} Configs;

typedef struct {
    GHashTable *planned[SIDES]; // by problem
    GHashTable *winners[SIDES]; // PlannedCase
    Progress *progress;
} Tuning;

// With no reference, the configs that agree with the first count as right only if they are the
// most.
static bool outvote(const Sweep *sweep, const Configs *configs, guint dissenters, GError **error) {
    guint agreeing = 0;
    FOR_EACH (const Result, result, configs->results)
        agreeing += result->status == STATUS_OK;
    FOR_EACH (Result, result, configs->results) {
        if (result->status != STATUS_OK || agreeing > dissenters)
            continue;
        fail_case(error, STATUS_WRONG,
                  "there is no reference, and its output differs from that of %s",
                  text_count(dissenters, "other config"));
        if (!record_case_failure(sweep, result, "", error))
            return false;
    }
    return true;
}

static bool check_configs(const Station *station, int side, Configs *configs, Progress *progress,
                          GError **error) {
    ProblemMemory memory = {0};
    FOR_EACH (PlannedCase, planned, configs->planned) {
        Tried tried;
        if (!try_case_once(station, STAGES[side].checked, planned, JOB_CHECK, false, &memory,
                           &tried, error))
            return false;
        g_ptr_array_add(configs->results, tried.result);
        progress_step(progress);
    }
    return outvote(station->sweep, configs, memory.checks.dissenters, error);
}

// NULL unless the side has that config, and it can run.
static const Result *copy_of(const Configs *configs, const Result *other) {
    const Result *copy = row_of_config(configs->results, other->key.config);
    return result_is_timed(copy) && !copy->known_failure ? copy : NULL;
}

// The side's winner stays only if it surely beats the side's copy of the other side's winner.
static bool play_off(const Station *station, Configs *configs, const Result *rival,
                     GError **error) {
    const Sweep *sweep = station->sweep;
    if (!rival || rival->buffers != configs->winner->buffers)
        return true;
    const PlannedCase *planned = row_of_config(configs->planned, configs->winner->key.config);
    Bout bout = {&planned->key, "play-off", rule_for_timing(sweep_allowance(sweep, planned))};
    Kernel own, other;
    Duel duel;
    const char *fault;
    g_autoptr(FileLock) lock = rig_lock(station->rig, error);
    if (!lock || !sweep_case_kernel(sweep, planned, &own, error) ||
        !sweep_case_kernel(sweep, row_of_config(configs->planned, rival->key.config), &other,
                           error) ||
        !time_duel(station, &bout, &other, &own, &duel, error))
        return take_case_error(error, &fault);
    if (duel.finding.change.high >= 0)
        configs->winner = rival;
    return true;
}

static bool is_same_kernel(const Result *one, const Result *other) {
    return one && other && one->kernel && one->kernel == other->kernel;
}

// Two races of close configs pick their winners partly by chance, and that must not read as a
// change.
static bool reconcile_winners(const Station *station, Configs *sides, GError **error) {
    Configs *before = &sides[OLD], *after = &sides[NEW];
    if (!before->winner || !after->winner ||
        before->winner->key.config == after->winner->key.config)
        return true;
    const Result *own_winner = after->winner, *old_winner_now = copy_of(after, before->winner);
    if (!play_off(station, after, old_winner_now, error))
        return false;
    if (after->winner != own_winner)
        return true;
    const Result *new_winner_then = copy_of(before, after->winner);
    // Where neither kernel has changed, the play-off speaks for both sides.
    if (is_same_kernel(before->winner, old_winner_now) &&
        is_same_kernel(new_winner_then, own_winner)) {
        before->winner = new_winner_then;
        return true;
    }
    return play_off(station, before, new_winner_then, error);
}

// The new side's winner comes last, so that its entry vouches for all the others.
static bool race_and_record(const Station *station, Configs *sides, GError **error) {
    for (int side = OLD; side < SIDES; side++)
        if (!race_configs(station, sides[side].planned, sides[side].results, &sides[side].winner,
                          error))
            return false;
    if (!reconcile_winners(station, sides, error))
        return false;
    for (int side = OLD; side < SIDES; side++) {
        FOR_EACH (Result, result, sides[side].results)
            if (!station_record(station,
                                &(Entry){result->key, STAGES[side].raced, .result = result}, error))
                return false;
    }
    for (int side = OLD; side < SIDES; side++) {
        const Result *winner = sides[side].winner;
        if (winner) {
            CaseKey problem = problem_key(&winner->key);
            problem.config = winner->key.config;
            if (!station_record(station, &(Entry){problem, STAGES[side].won}, error))
                return false;
        }
    }
    return true;
}

static bool recall_race(const Journal *journal, const CaseKey *key, Configs *sides) {
    CaseKey problem = problem_key(key);
    if (!journal_recall(journal, STAGES[NEW].won, &problem))
        return false;
    for (int side = OLD; side < SIDES; side++) {
        FOR_EACH (Result, result, sides[side].results)
            *result = *journal_recall(journal, STAGES[side].raced, &result->key)->result;
        const Entry *won = journal_recall(journal, STAGES[side].won, &problem);
        sides[side].winner = won ? row_of_config(sides[side].results, won->key.config) : NULL;
    }
    return true;
}

static bool tune_problem(const Station *station, void *key, void *context, GError **error) {
    const Tuning *tuning = context;
    const Sweep *sweep = station->sweep;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GPtrArray) old_results = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) new_results = g_ptr_array_new_with_free_func(g_free);
    Configs sides[SIDES] = {{.results = old_results}, {.results = new_results}};
    for (int side = OLD; side < SIDES; side++) {
        GPtrArray *planned = g_hash_table_lookup(tuning->planned[side], key);
        sides[side].planned = planned ? planned : none;
        if (!check_configs(station, side, &sides[side], tuning->progress, error))
            return false;
    }
    if (!recall_race(sweep->journal, key, sides) && !race_and_record(station, sides, error))
        return false;
    FOR_EACH (Result, result, new_results)
        if (result != sides[NEW].winner)
            sweep_keep(sweep, sweep->losers, g_memdup2(result, sizeof *result));
    HOLD(sweep->lock);
    for (int side = OLD; side < SIDES; side++)
        if (sides[side].winner)
            g_hash_table_add(tuning->winners[side],
                             row_of_config(sides[side].planned, sides[side].winner->key.config));
    return true;
}

static void keep_only(GPtrArray **plan, GHashTable *winners) {
    g_autoptr(GPtrArray) whole = g_steal_pointer(plan);
    *plan = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (PlannedCase, planned, whole)
        if (g_hash_table_contains(winners, planned))
            g_ptr_array_add(*plan, g_memdup2(planned, sizeof *planned));
}

bool keep_winners(Sweep *sweep, GArray *stations, Progress *progress, GError **error) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    GPtrArray *old_plan = sweep->base_plan ? sweep->base_plan : none;
    g_autoptr(GHashTable) old_planned = rows_by_problem(old_plan);
    g_autoptr(GHashTable) new_planned = rows_by_problem(sweep->plan);
    g_autoptr(GHashTable) old_winners = case_table_new();
    g_autoptr(GHashTable) new_winners = case_table_new();
    g_autoptr(GPtrArray) problems = first_row_of_each_problem(sweep->plan, old_plan);
    Tuning tuning = {{old_planned, new_planned}, {old_winners, new_winners}, progress};
    if (!crew_share(stations, problems, tune_problem, &tuning, error))
        return false;
    if (sweep->base_plan)
        keep_only(&sweep->base_plan, old_winners);
    keep_only(&sweep->plan, new_winners);
    g_hash_table_unref(sweep->planned);
    sweep->planned = rows_by_case(sweep->plan);
    return true;
}
