// Slowdowns that hit only some launches, which a trimmed mean of best launches cannot see.
//
// The machine makes slow launches too, but it makes them on both sides of a pair alike. So they
// count when more of them fall on one side than chance explains.
#pragma once

#include "stats/estimate.h"

#include <stdbool.h>

// A slowdown of a quarter of the launches escapes this many once in 10,000 timings.
enum { ENOUGH_LAUNCHES = 32 };

typedef enum {
    SLOW_LAUNCHES_NONE,
    SLOW_LAUNCHES_POSSIBLE,  // there were too few launches to rule out a large loss
    SLOW_LAUNCHES_SEEN,      // the new side has more of them
    SLOW_LAUNCHES_SUSPECTED, // it has several more, but not yet beyond chance
    SLOW_LAUNCHES_COUNT,     // one side has more of them than chance explains
} SlowEvidence;

typedef struct {
    SlowEvidence evidence;
    // Where they are suspected or count: the mean of all launches, and its change.
    double old_ns;
    Estimate change;
    // Where the old side has more of them: what they add to its time, as a fraction, and whether it
    // has several more.
    double old_excess;
    bool old_is_suspected;
} SlowLaunches;

// What the typical launches of a pair say, and how it is judged. Changes are fractions.
typedef struct {
    double old_ns, change;
    double threshold, risk;
} TypicalPair;

SlowLaunches weigh_slow_launches(const Series *before, const Series *after, TypicalPair typical);

// A kernel's time with nothing beside it. Where more than a tenth of its launches are far slower
// than the rest, they are part of it.
Estimate time_with_slow_launches(const Series *series, const Timer *timer, double threshold);
