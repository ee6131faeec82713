#include "stats/slow_launches.h"

#include <math.h>
#include <string.h>

// Sizes are in thresholds. A launch is slow when it is this far behind its partner.
static const double SLOW_SIZE = 4;
// With no partner to show what the machine does, it must be further behind.
static const double SLOW_SIZE_ALONE = 10, IGNORED_SHARE_ALONE = 0.1;

// What a pass rules out: a loss of this size in all, from this share of the launches or more.
static const double LARGE_LOSS = 5, COMMON_SHARE = 0.25;
// In standard errors. With no slow launch at all, it takes ENOUGH_LAUNCHES.
static const double RULED_OUT = 3.15;

// Slow launches that are rarer than this, or cost less in all, are not pursued.
static const double LEAST_SHARE = 0.005, LEAST_LOSS = 0.5;
// Odds against chance: of one slow launch with none on the other side, and of four.
static const double ODDS_TO_GO_ON = 1.5, ODDS_TO_SUSPECT = 6;
// So many of the slow launches go with one that is cut down to the size of the next.
enum { SLOW_LAUNCHES_PER_CUT = 16 };

// By how much each launch was behind its partner, the smallest first.
typedef struct {
    double sizes[MOST_TIMED_LAUNCHES];
    int count;
} Delays;

static double largest_left(const Delays *delays, int taken) {
    return taken < delays->count ? delays->sizes[delays->count - 1 - taken] : 0;
}

static double sum_of(const Delays *delays) {
    double sum = 0;
    for (int i = 0; i < delays->count; i++)
        sum += delays->sizes[i];
    return sum;
}

// By chance, each slow launch is on either side with even odds. This is the gain from betting on
// one side, so it ever passes 1/risk with a chance of at most that risk.
static double odds_against_chance(int own, int other) {
    double bold = own * log(1.8) + other * log(0.2), wary = own * log(1.3) + other * log(0.7);
    return exp(fmin(fmax(bold, wary), 700)) * (1 + exp(-fabs(bold - wary))) / 2;
}

typedef struct {
    double odds;
    int own_count, other_count; // of slow launches, at the size where the odds are best
} Lopsidedness;

// Tries every size from the largest down, so that small noise cannot hide a few large delays.
static Lopsidedness lopsidedness(const Delays *own, const Delays *other, int launches,
                                 double threshold) {
    Lopsidedness best = {0};
    for (int mine = 0, theirs = 0; mine < own->count;) {
        double size = largest_left(own, mine);
        while (largest_left(own, mine) >= size)
            mine++;
        while (largest_left(other, theirs) >= size)
            theirs++;
        double share = (double)(mine - theirs) / launches;
        bool matters = share >= LEAST_SHARE && share * size >= LEAST_LOSS * threshold;
        double odds = matters ? odds_against_chance(mine, theirs) : 0;
        if (odds > best.odds)
            best = (Lopsidedness){odds, mine, theirs};
    }
    return best;
}

static bool large_loss_is_ruled_out(const Delays *slower, const Delays *faster, int launches,
                                    double threshold) {
    double loss = LARGE_LOSS * threshold, largest = loss / COMMON_SHARE, sum = 0, squares = 0;
    for (int i = 0; i < slower->count + faster->count; i++) {
        double delay = i < slower->count ? fmin(slower->sizes[i], largest)
                                         : -fmin(faster->sizes[i - slower->count], largest);
        sum += delay;
        squares += delay * delay;
    }
    double own_variance = largest * largest * COMMON_SHARE * (1 - COMMON_SHARE);
    double error = sqrt((squares / launches + own_variance) / launches);
    return launches >= ENOUGH_LAUNCHES && sum / launches + RULED_OUT * error < loss;
}

// One launch that lost its core can outweigh hundreds, so the largest delays are cut down: a few,
// and as many as the machine made, which is twice what the innocent side has.
static double size_after_cuts(const Delays *slower, const Delays *faster, Lopsidedness found) {
    int from_slower = 0, from_faster = 0;
    int cuts = 1 + found.own_count / SLOW_LAUNCHES_PER_CUT + 2 * found.other_count;
    while (cuts-- > 0 && from_slower + from_faster < found.own_count * 3 / 4) {
        if (largest_left(slower, from_slower) > largest_left(faster, from_faster))
            from_slower++;
        else
            from_faster++;
    }
    return fmax(largest_left(slower, from_slower), largest_left(faster, from_faster));
}

static void compare_means(const Series *before, const Series *after, double longest_ns,
                          SlowLaunches *found) {
    int count = before->launch_count;
    double old_sum = 0, new_sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        old_sum += fmin(before->launches[i], longest_ns);
        new_sum += fmin(after->launches[i], longest_ns);
    }
    found->old_ns = fmax(old_sum / count, 1);
    double ratio = fmax(new_sum / count, 1) / found->old_ns;
    for (int i = 0; i < count; i++) {
        double deviation =
            fmin(after->launches[i], longest_ns) - ratio * fmin(before->launches[i], longest_ns);
        squares += deviation * deviation;
    }
    double error = sqrt(squares / count / (count - 1)) / found->old_ns;
    found->change = (Estimate){ratio - 1, error, count - 1};
}

SlowLaunches weigh_slow_launches(const Series *before, const Series *after, TypicalPair typical) {
    int launches = before->launch_count;
    double ratio = 1 + typical.change, threshold = typical.threshold * fmax(ratio, 1);
    Delays slower, faster;
    slower.count = faster.count = 0;
    for (int i = 0; i < launches; i++) {
        double delay = (after->launches[i] - ratio * before->launches[i]) / typical.old_ns;
        Delays *side = delay > 0 ? &slower : &faster;
        if (fabs(delay) > SLOW_SIZE * threshold)
            side->sizes[side->count++] = fabs(delay);
    }
    sort_numbers(slower.sizes, slower.count);
    sort_numbers(faster.sizes, faster.count);
    Lopsidedness loss = lopsidedness(&slower, &faster, launches, threshold);
    Lopsidedness gain = lopsidedness(&faster, &slower, launches, threshold);

    SlowLaunches found = {SLOW_LAUNCHES_NONE};
    if (fmax(loss.odds, gain.odds) * typical.risk >= 1)
        found.evidence = SLOW_LAUNCHES_COUNT;
    else if (loss.odds >= ODDS_TO_SUSPECT)
        found.evidence = SLOW_LAUNCHES_SUSPECTED;
    else if (loss.odds >= ODDS_TO_GO_ON)
        found.evidence = SLOW_LAUNCHES_SEEN;
    else if (!large_loss_is_ruled_out(&slower, &faster, launches, threshold))
        found.evidence = SLOW_LAUNCHES_POSSIBLE;
    if (gain.odds >= fmax(ODDS_TO_GO_ON, loss.odds))
        found.old_excess = (sum_of(&faster) - sum_of(&slower)) / launches;
    found.old_is_suspected = gain.odds >= ODDS_TO_SUSPECT;
    if (found.evidence >= SLOW_LAUNCHES_SUSPECTED) {
        Lopsidedness stronger = loss.odds > gain.odds ? loss : gain;
        double longest = fmax(ratio, 1) + size_after_cuts(&slower, &faster, stronger);
        compare_means(before, after, longest * typical.old_ns, &found);
    }
    return found;
}

Estimate time_with_slow_launches(const Series *series, const Timer *timer, double threshold) {
    Estimate typical = estimate_time(series->ns, series->count, timer);
    int count = series->launch_count;
    if (count < ENOUGH_LAUNCHES / 2)
        return typical;
    double sorted[MOST_TIMED_LAUNCHES];
    memcpy(sorted, series->launches, (size_t)count * sizeof *sorted);
    sort_numbers(sorted, count);
    double fast_ns = fmin(typical.value, sorted[count / 4]);
    double slow_ns = fast_ns + SLOW_SIZE_ALONE * fmax(threshold * fast_ns, timer->resolution_ns);
    double longest_ns = sorted[count - 1 - (int)(IGNORED_SHARE_ALONE * count)];
    if (longest_ns <= slow_ns)
        return typical;
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        double ns = sorted[i] > slow_ns ? fmin(sorted[i], longest_ns) : fast_ns;
        sum += ns;
        squares += ns * ns;
    }
    double mean = sum / count, variance = fmax(squares - sum * mean, 0) / (count - 1);
    Estimate all = {mean - series->waited_ns, sqrt(variance / count), count - 1};
    return all.value > typical.value ? all : typical;
}
