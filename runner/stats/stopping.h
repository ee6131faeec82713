// When to stop timing, and what the samples then say.
//
// The samples are looked at on a fixed schedule, and each look gets an equal share of the risk.
// So the intervals of all looks hold together, and stopping at any of them is valid.
#pragma once

#include "stats/slow_launches.h"

#include <stdbool.h>

// From FIRST_LOOK to MOST_ROUNDS, each look has about half as many rounds again as the one before.
enum { FIRST_LOOK = 8, LOOKS = 19 };

// An undecided pair passes only if its interval ends within this many thresholds.
enum { MOST_UNDECIDED_THRESHOLDS = 3 };
// One that could not pass gets this many times the budget.
enum { MORE_BUDGET = 8 };

typedef struct {
    double threshold; // the smallest change that matters, as a fraction
    double risk;      // the chance of being wrong on one side, over all looks
    double precision; // the standard error to reach, as a share of the threshold
    double budget_s;  // after this, stop at the next look
    double limit_s;   // after this, stop however few the samples
    bool is_glance;   // no verdict depends on it, so it does not wait for slow launches
    // For samples that are dear. Each is zero where it does not apply.
    int64_t least_rounds; // are taken whatever the time, and the first look follows them
    int64_t most_rounds;
    int64_t patience_rounds; // that an undecided pair gets although the budget is used up
} StopRule;

typedef enum { OUTCOME_UNDECIDED, OUTCOME_SAME, OUTCOME_SLOWER, OUTCOME_FASTER } Outcome;

typedef struct {
    Outcome outcome;
    Change change;
    double error;     // the change's standard error
    double threshold; // the rule's, or the timer's resolution where that is more
    bool at_timer_floor;
    double old_ns; // the time that the change is of
    SlowEvidence slow_launches;
    bool may_be_offset; // by slow launches of the old side, which do not count yet
} Finding;

// The number of rounds at the first look after `rounds`. Only a race looks before FIRST_LOOK.
int next_look(int rounds);

// Whether the later half of these times is still clearly below the earlier half.
bool still_warming(const double *ns, int count, const Timer *timer);

bool time_is_settled(const Series *series, const Timer *timer, const StopRule *rule,
                     double spent_s);

Finding examine_pair(const Series *before, const Series *after, const Timer *timer,
                     const StopRule *rule);
// Whether it is undecided, and does not rule out a large loss.
bool finding_reaches_too_far(const Finding *finding);
bool pair_is_settled(const Finding *finding, int count, const StopRule *rule, double spent_s);
