#include "stats/stopping.h"

#include <math.h>

// An undecided pair gets this many rounds even if slow kernels have used up the budget.
enum { ROUNDS_BEFORE_GIVING_UP = 40 };
// One that could not pass gets this many times those rounds.
enum { MORE_ROUNDS = 4 };

// Precision beyond what the verdict needs is worth only this share of the budget.
static const double PRECISION_BUDGET_SHARE = 0.25;
// An interval this much narrower than the threshold that still straddles it will go on doing so.
static const double HOPELESS_WIDTH = 0.25;
static const double WARMING_STEP = 0.02;
// A timer's noise comes in quiet and loud stretches, and a briefer timing may see only one.
static const double SHORTEST_S = 0.001;

int next_look(int rounds) {
    if (rounds < FIRST_LOOK)
        return rounds + 1;
    int look = FIRST_LOOK;
    while (look <= rounds)
        look = (look + look / 2 + 3) / 4 * 4; // so that one falls on ENOUGH_LAUNCHES
    return look < MOST_ROUNDS ? look : MOST_ROUNDS;
}

bool still_warming(const double *ns, int count, const Timer *timer) {
    int half = count / 2;
    Estimate early = estimate_time(ns, half, timer),
             late = estimate_time(ns + count - half, half, timer);
    double noticeable = fmax(WARMING_STEP * late.value, timer->resolution_ns);
    return early.value - late.value > fmax(noticeable, 2 * hypot(early.error, late.error));
}

static double threshold_at(double ns, const Timer *timer, const StopRule *rule) {
    return fmax(rule->threshold, timer->resolution_ns / ns);
}

bool time_is_settled(const Series *series, const Timer *timer, const StopRule *rule,
                     double spent_s) {
    if (!rule->is_glance && series->launch_count < ENOUGH_LAUNCHES && spent_s < rule->budget_s)
        return false;
    Estimate time = time_with_slow_launches(series, timer, rule->threshold);
    bool precise =
        time.error <= rule->precision * threshold_at(time.value, timer, rule) * time.value;
    return spent_s >= PRECISION_BUDGET_SHARE * rule->budget_s || (precise && spent_s >= SHORTEST_S);
}

static Change interval_of(Estimate change, double risk) {
    double margin = estimate_margin(change, risk);
    return (Change){change.value, fmax(change.value - margin, -1), change.value + margin};
}

// The typical change is a mean of logarithms. On that scale a few rounds can show a huge loss.
static Change interval_of_ratios(Estimate change, double risk) {
    Change interval = interval_of(change, risk);
    double ratio = 1 + change.value;
    if (ratio > 1)
        interval.low = ratio * exp((change.value - interval.high) / ratio) - 1;
    return interval;
}

static Outcome outcome_of(Change change, double threshold) {
    if (change.low > threshold)
        return OUTCOME_SLOWER;
    if (change.high < -threshold)
        return OUTCOME_FASTER;
    return change.high < threshold ? OUTCOME_SAME : OUTCOME_UNDECIDED;
}

// The factor by which a side's slow launches lengthen its typical time.
static double slow_launch_factor(const Series *series, const Timer *timer, double threshold) {
    return time_with_slow_launches(series, timer, threshold).value /
           estimate_time(series->ns, series->count, timer).value;
}

Finding examine_pair(const Series *before, const Series *after, const Timer *timer,
                     const StopRule *rule) {
    double risk = rule->risk / LOOKS;
    double old_ns = estimate_time(before->ns, before->count, timer).value;
    Estimate typical = estimate_change(before->ns, after->ns, before->count, timer);
    Finding finding = {
        .change = interval_of_ratios(typical, risk),
        .error = typical.error,
        .threshold = threshold_at(old_ns, timer, rule),
        // The typical change says nothing of slow launches that only one side has.
        .old_ns = old_ns * fmin(slow_launch_factor(before, timer, rule->threshold),
                                slow_launch_factor(after, timer, rule->threshold)),
    };
    finding.at_timer_floor = finding.threshold > rule->threshold;
    SlowLaunches slow = weigh_slow_launches(
        before, after, (TypicalPair){old_ns, typical.value, finding.threshold, risk});
    finding.slow_launches = slow.evidence;
    if (slow.evidence == SLOW_LAUNCHES_COUNT) {
        finding.change = interval_of(slow.change, risk);
        finding.error = slow.change.error;
        finding.old_ns = slow.old_ns;
    } else if (slow.evidence == SLOW_LAUNCHES_SUSPECTED) {
        finding.change.high = fmax(finding.change.high, interval_of(slow.change, risk).high);
    } else if (typical.value > finding.threshold && slow.old_excess > typical.value / 2) {
        finding.may_be_offset = true;
        if (slow.old_is_suspected)
            finding.change.low = fmin(finding.change.low, 0);
    }
    finding.outcome = outcome_of(finding.change, finding.threshold);
    return finding;
}

bool finding_reaches_too_far(const Finding *finding) {
    return finding->outcome == OUTCOME_UNDECIDED &&
           finding->change.high > MOST_UNDECIDED_THRESHOLDS * finding->threshold;
}

// The standard error that a decided pair must reach.
static double wanted_error(const Finding *finding, const StopRule *rule) {
    double error = rule->precision * finding->threshold * (1 + fmax(finding->change.value, 0));
    // A change is timed twice, and the two are averaged.
    if (finding->outcome != OUTCOME_SAME)
        error *= M_SQRT2;
    // Where the timer sets the threshold, digits beyond the verdict say little about the kernel.
    return finding->at_timer_floor ? 2 * error : error;
}

bool pair_is_settled(const Finding *finding, int count, const StopRule *rule, double spent_s) {
    const Change *change = &finding->change;
    if (spent_s < fmin(SHORTEST_S, rule->budget_s))
        return false;
    int64_t patience = rule->patience_rounds ? rule->patience_rounds : ROUNDS_BEFORE_GIVING_UP;
    if (finding_reaches_too_far(finding))
        return spent_s >= MORE_BUDGET * rule->budget_s && count >= MORE_ROUNDS * patience;
    bool is_out_of_time = spent_s >= rule->budget_s && count >= patience;
    bool may_hide_a_loss = finding->slow_launches != SLOW_LAUNCHES_NONE &&
                           finding->slow_launches != SLOW_LAUNCHES_COUNT;
    if (finding->may_be_offset || (may_hide_a_loss && finding->outcome != OUTCOME_SLOWER))
        return is_out_of_time;
    if (change->high - change->low < HOPELESS_WIDTH * finding->threshold)
        return true;
    if (finding->outcome == OUTCOME_UNDECIDED)
        return is_out_of_time;
    if (spent_s >= PRECISION_BUDGET_SHARE * rule->budget_s)
        return true;
    bool may_be_faster = finding->outcome == OUTCOME_SAME && change->low <= -finding->threshold;
    return !may_be_faster && finding->error <= wanted_error(finding, rule);
}
