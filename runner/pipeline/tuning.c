#include "pipeline/tuning.h"

#include "base/text.h"
#include "execute/device_pool.h"
#include "judge/problem.h"
#include "pipeline/one_case.h"
#include "pipeline/pairing.h"
#include "pipeline/racing.h"
#include "plan/case_kernels.h"

static const Work RACED[SIDE_COUNT] = {WORK_OLD_CONFIG_RACED, WORK_CONFIG_RACED};
static const Work WON[SIDE_COUNT] = {WORK_OLD_WINNER, WORK_WINNER};

typedef struct {
    Sweep *sweep;
    GHashTable *planned[SIDE_COUNT]; // by problem
    GHashTable *winners[SIDE_COUNT]; // PlannedCase
} Tuning;

// One problem, on both sides.
typedef struct {
    Sweep *sweep;
    DeviceSlot *slot;
    CaseKey key;
    GPtrArray *results[SIDE_COUNT]; // of each config
    const Result *winners[SIDE_COUNT];
} Configs;

// With no reference, the configs that agree with the first count as right only if they are the
// most.
static bool outvote(const Sweep *sweep, GPtrArray *results, guint dissenters, GError **error) {
    guint agreeing = 0;
    FOR_EACH (const Result, result, results)
        agreeing += result->status == STATUS_OK;
    FOR_EACH (Result, result, results) {
        if (result->status != STATUS_OK || agreeing > dissenters)
            continue;
        fail_case(error, STATUS_WRONG,
                  "there is no reference, and its output differs from that of %s",
                  text_count(dissenters, "other config"));
        if (!record_case_failure(sweep, result, error))
            return false;
    }
    return true;
}

// `cases` is NULL for a side that lacks the problem.
static bool check_configs(Configs *configs, SideName side, GPtrArray *cases, GError **error) {
    ProblemMemory memory = {0};
    for (guint i = 0; cases && i < cases->len; i++) {
        CaseOrder order = {side, cases->pdata[i], JOB_CHECK, sweep_first_work(configs->sweep, side),
                           &memory};
        CaseRows rows;
        if (!do_case(configs->sweep, configs->slot, order, &rows, error))
            return false;
        g_ptr_array_add(configs->results[side], rows.result);
        progress_step(configs->slot->progress);
    }
    return outvote(configs->sweep, configs->results[side], memory.checks.dissenters, error);
}

// NULL unless the side has that config, and it can run.
static const Result *copy_of(const Configs *configs, SideName side, const Result *other) {
    const Result *copy = row_of_config(configs->results[side], other->key.config);
    return result_is_timed(copy) && !copy->known_failure ? copy : NULL;
}

// The side's winner stays only if it surely beats the side's copy of the other side's winner.
static bool play_off(Configs *configs, SideName side, const Result *rival, GError **error) {
    const Sweep *sweep = configs->sweep;
    const Result *winner = configs->winners[side];
    if (!rival || rival->buffers != winner->buffers)
        return true;
    const PlannedCase *planned = side_planned(&sweep->sides[side], &winner->key);
    StopRule rule = rule_for_timing(sweep_allowance(sweep, planned, &planned->kernel));
    Pairing pairing = {sweep, configs->slot, .kernels = {{&rival->key, side}, {&winner->key, side}},
                       .method = METHOD_PAIRED};
    g_autoptr(DeviceHold) hold = slot_hold(configs->slot, error);
    if (!hold || !kernel_of_result(sweep, side, rival, &pairing.kernels[0].kernel, error) ||
        !kernel_of_result(sweep, side, winner, &pairing.kernels[1].kernel, error) ||
        !pairing_time(&pairing, STAGE_PLAY_OFF, rule, error))
        return take_case_error(error, NULL);
    if (pairing.finding.change.high >= 0)
        configs->winners[side] = rival;
    return true;
}

static bool is_same_kernel(const Result *one, const Result *other) {
    return one && other && one->kernel && one->kernel == other->kernel;
}

// Two races of close configs pick their winners partly by chance, and that must not read as a
// change.
static bool reconcile_winners(Configs *configs, GError **error) {
    const Result *old = configs->winners[SIDE_OLD], *fresh = configs->winners[SIDE_NEW];
    if (!old || !fresh || old->key.config == fresh->key.config)
        return true;
    const Result *old_winner_now = copy_of(configs, SIDE_NEW, old);
    if (!play_off(configs, SIDE_NEW, old_winner_now, error))
        return false;
    if (configs->winners[SIDE_NEW] != fresh)
        return true;
    const Result *new_winner_then = copy_of(configs, SIDE_OLD, fresh);
    // Where neither kernel has changed, the play-off speaks for both sides.
    if (is_same_kernel(old, old_winner_now) && is_same_kernel(new_winner_then, fresh)) {
        configs->winners[SIDE_OLD] = new_winner_then;
        return true;
    }
    return play_off(configs, SIDE_OLD, new_winner_then, error);
}

// The new side's winner comes last, so that its entry vouches for all the others.
static bool record_race(const Configs *configs, GError **error) {
    for (SideName side = 0; side < SIDE_COUNT; side++)
        FOR_EACH (const Result, result, configs->results[side])
            if (!sweep_record(configs->sweep, configs->slot,
                              &(Entry){result->key, RACED[side], .result = result}, error))
                return false;
    for (SideName side = 0; side < SIDE_COUNT; side++) {
        if (!configs->winners[side])
            continue;
        Entry entry = {configs->key, WON[side]};
        entry.key.config = configs->winners[side]->key.config;
        if (!sweep_record(configs->sweep, configs->slot, &entry, error))
            return false;
    }
    return true;
}

static bool race(Configs *configs, GError **error) {
    for (SideName side = 0; side < SIDE_COUNT; side++)
        if (!race_configs(configs->sweep, configs->slot, side, configs->results[side],
                          &configs->winners[side], error))
            return false;
    return reconcile_winners(configs, error) && record_race(configs, error);
}

static bool recall_race(Configs *configs) {
    const Journal *journal = configs->sweep->journal;
    if (!journal_recall(journal, WON[SIDE_NEW], &configs->key))
        return false;
    for (SideName side = 0; side < SIDE_COUNT; side++) {
        FOR_EACH (Result, result, configs->results[side])
            *result = *journal_recall(journal, RACED[side], &result->key)->result;
        const Entry *won = journal_recall(journal, WON[side], &configs->key);
        configs->winners[side] =
            won ? row_of_config(configs->results[side], won->key.config) : NULL;
    }
    return true;
}

static bool tune_problem(DeviceSlot *slot, void *key, void *context, GError **error) {
    const Tuning *tuning = context;
    Sweep *sweep = tuning->sweep;
    g_autoptr(GPtrArray) olds = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) news = g_ptr_array_new_with_free_func(g_free);
    Configs configs = {sweep, slot, problem_key(key), {olds, news}};
    for (SideName side = 0; side < SIDE_COUNT; side++)
        if (!check_configs(&configs, side, g_hash_table_lookup(tuning->planned[side], key), error))
            return false;
    if (!recall_race(&configs) && !race(&configs, error))
        return false;
    HOLD(sweep->lock);
    FOR_EACH (const Result, result, news)
        if (result != configs.winners[SIDE_NEW])
            g_ptr_array_add(sweep->losers, g_memdup2(result, sizeof *result));
    for (SideName side = 0; side < SIDE_COUNT; side++)
        if (configs.winners[side])
            g_hash_table_add(
                tuning->winners[side],
                (void *)side_planned(&sweep->sides[side], &configs.winners[side]->key));
    return true;
}

bool choose_winners(Sweep *sweep, GPtrArray *slots, GError **error) {
    Side *sides = sweep->sides;
    Tuning tuning = {sweep};
    for (SideName side = 0; side < SIDE_COUNT; side++) {
        tuning.planned[side] = rows_by_problem(sides[side].plan);
        tuning.winners[side] = case_table_new();
    }
    g_autoptr(GPtrArray) problems =
        first_row_of_each_problem(sides[SIDE_NEW].plan, sides[SIDE_OLD].plan);
    bool is_tuned =
        share_among_devices(slots, problems, &(DeviceJob){tune_problem, .context = &tuning}, error);
    for (SideName side = 0; side < SIDE_COUNT; side++) {
        GPtrArray *chosen = g_ptr_array_new();
        FOR_EACH (PlannedCase, planned, sides[side].plan)
            if (g_hash_table_contains(tuning.winners[side], planned))
                g_ptr_array_add(chosen, planned);
        side_choose(&sides[side], chosen);
        g_hash_table_unref(tuning.planned[side]);
        g_hash_table_unref(tuning.winners[side]);
    }
    return is_tuned;
}
