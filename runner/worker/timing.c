#include "worker/timing.h"

#include "stats/racing.h"

// On a cpu, neighbours and the branch predictor only ever add time, and how often they do depends
// on where the code lies. So a round there has MOST_TRIES launches, unless one takes long.
static const double SLOW_KERNEL_NS = 5e6;

// A batch is kept this short, so that the budget is noticed in time.
static const double BATCH_S = 0.05, SHORTEST_ROUND_S = 1e-6;
static const double WARM_UP_BUDGET_SHARE = 0.25;

typedef struct {
    const SampleSource *source;
    int size;
    int tries;             // launches of each kernel in a round
    Contender *contenders; // each kernel's best launch of each round
    double *launches;      // MOST_TIMED_LAUNCHES for each kernel
    double *totals;        // room for a number for each round
} Loop;

static double *launches_of(const Loop *loop, int kernel) {
    return loop->launches + (size_t)kernel * MOST_TIMED_LAUNCHES;
}

static Series series_of(const Loop *loop, int kernel) {
    const Contender *contender = &loop->contenders[kernel];
    return (Series){contender->ns, contender->count, launches_of(loop, kernel),
                    contender->count * loop->tries};
}

static bool take_turns(Loop *loop, const Turn *turns, int count, GError **error) {
    double times[MOST_TURNS_AT_ONCE];
    if (!loop->source->take(loop->source->context, turns, count, times, error))
        return false;
    for (int i = 0; i < count; i++) {
        Contender *contender = &loop->contenders[turns[i].kernel];
        int attempt = (int)turns[i].number % loop->tries;
        if (attempt == 0)
            contender->ns[contender->count++] = times[i];
        int round = contender->count - 1;
        contender->ns[round] = fmin(contender->ns[round], times[i]);
        launches_of(loop, turns[i].kernel)[round * loop->tries + attempt] = times[i];
    }
    return true;
}

static void shuffle(int *order, int size) {
    for (int i = size - 1; i > 0; i--) {
        int other = g_random_int_range(0, i + 1), moved = order[i];
        order[i] = order[other];
        order[other] = moved;
    }
}

static bool run_rounds(Loop *loop, int first_round, int rounds, GError **error) {
    Turn batch[MOST_TURNS_AT_ONCE];
    int order[HEAT_SIZE], running = 0, queued = 0;
    for (int kernel = 0; kernel < loop->size; kernel++)
        if (!loop->contenders[kernel].out)
            order[running++] = kernel;
    for (int turn = first_round * loop->tries; turn < (first_round + rounds) * loop->tries;
         turn++) {
        shuffle(order, running);
        for (int i = 0; i < running; i++) {
            if (queued == MOST_TURNS_AT_ONCE) {
                if (!take_turns(loop, batch, queued, error))
                    return false;
                queued = 0;
            }
            batch[queued++] = (Turn){order[i], (guint)turn};
        }
    }
    return take_turns(loop, batch, queued, error);
}

static void drop_rounds(Loop *loop, int rounds) {
    for (int kernel = 0; kernel < loop->size; kernel++) {
        Contender *contender = &loop->contenders[kernel];
        double *launches = launches_of(loop, kernel);
        contender->count -= rounds;
        size_t kept_bytes = (size_t)contender->count * sizeof(double);
        memmove(contender->ns, contender->ns + rounds, kept_bytes);
        memmove(launches, launches + (size_t)rounds * loop->tries, kept_bytes * loop->tries);
    }
}

// Looks at whole rounds, which say nothing of which kernel is faster: dropping some biases no
// verdict.
static bool is_warming(const Loop *loop) {
    int rounds = loop->contenders->count;
    for (int round = 0; round < rounds; round++) {
        loop->totals[round] = 0;
        for (int kernel = 0; kernel < loop->size; kernel++)
            loop->totals[round] += loop->contenders[kernel].ns[round] / loop->size;
    }
    return still_warming(loop->totals, rounds, &loop->source->timer);
}

static bool goal_is_met(const Loop *loop, Goal goal, const StopRule *rule, double spent_s) {
    const Timer *timer = &loop->source->timer;
    if (goal == GOAL_VERDICT) {
        Series before = series_of(loop, 0), after = series_of(loop, 1);
        Finding finding = examine_pair(&before, &after, timer, rule);
        return pair_is_settled(&finding, before.count, rule, spent_s);
    }
    for (int kernel = 0; kernel < loop->size; kernel++) {
        Series series = series_of(loop, kernel);
        if (!time_is_settled(&series, timer, rule, spent_s))
            return false;
    }
    return true;
}

// The first call of each loaded copy pays for its page faults. Slow kernels cannot notice that.
// Decides how many launches make one round.
static bool touch_copies(Loop *loop, GError **error) {
    bool is_quick = loop->source->copies > 1;
    for (guint copy = 1; is_quick && copy < loop->source->copies; copy++) {
        if (!run_rounds(loop, (int)copy, 1, error))
            return false;
        is_quick = loop->contenders[0].ns[0] <= SLOW_KERNEL_NS &&
                   loop->contenders[loop->size - 1].ns[0] <= SLOW_KERNEL_NS;
        drop_rounds(loop, 1);
    }
    loop->tries = is_quick ? MOST_TRIES : 1;
    return true;
}

// At a look.
static bool may_stop(Loop *loop, Goal goal, const StopRule *rule, int first_look, double spent_s) {
    if (goal == GOAL_HEAT || goal == GOAL_FINAL)
        return race_cull(loop->contenders, loop->size, &loop->source->timer, rule, spent_s);
    if (loop->source->may_warm_up && spent_s < WARM_UP_BUDGET_SHARE * rule->budget_s &&
        is_warming(loop)) {
        drop_rounds(loop, loop->contenders->count / 2);
        return false;
    }
    return loop->contenders->count >= first_look && goal_is_met(loop, goal, rule, spent_s);
}

static bool run_loop(Loop *loop, Goal goal, const StopRule *rule, GError **error) {
    double start_s = seconds_now(), round_s = BATCH_S;
    int most_rounds = rule->most_rounds ? (int)rule->most_rounds : MOST_ROUNDS;
    int first_look = goal == GOAL_HEAT ? 1 : FIRST_LOOK;
    if (rule->least_rounds)
        first_look = (int)rule->least_rounds;
    if (!touch_copies(loop, error))
        return false;
    for (int rounds = 0, look = first_look; rounds < most_rounds;) {
        int batch = (int)CLAMP(BATCH_S / round_s, 1, look - rounds);
        double batch_start_s = seconds_now();
        if (!run_rounds(loop, rounds, batch, error))
            return false;
        rounds += batch;
        round_s = fmax(seconds_now() - batch_start_s, SHORTEST_ROUND_S) / batch;
        double spent_s = seconds_now() - start_s;
        if (rounds >= rule->least_rounds && spent_s + round_s > rule->limit_s)
            break;
        if (rounds < look)
            continue;
        look = next_look(rounds);
        if (may_stop(loop, goal, rule, first_look, spent_s))
            break;
    }
    return true;
}

GPtrArray *time_rounds(const SampleSource *source, int size, Goal goal, const StopRule *rule,
                       GError **error) {
    Contender contenders[HEAT_SIZE] = {0};
    // Nothing is allocated once the timing has begun.
    g_autofree double *bests = g_new(double, (gsize)(size + 1) * MOST_ROUNDS);
    g_autofree double *launches = g_new(double, (gsize)size *MOST_TIMED_LAUNCHES);
    for (int kernel = 0; kernel < size; kernel++)
        contenders[kernel] = (Contender){bests + (size_t)kernel * MOST_ROUNDS};
    Loop loop = {source, size, 1, contenders, launches, bests + (size_t)size * MOST_ROUNDS};
    if (!run_loop(&loop, goal, rule, error))
        return NULL;
    GPtrArray *samples = g_ptr_array_new_with_free_func(g_free);
    for (int kernel = 0; kernel < size; kernel++)
        g_ptr_array_add(samples, series_new(launches_of(&loop, kernel),
                                            contenders[kernel].count * loop.tries, loop.tries, 0));
    return samples;
}
