// The one timing loop. It gives each kernel of a group one turn a round, in a new random order,
// until the rule says stop. Where the samples come from is the source's business: the device, the
// sides' processes, or a tool that times itself.
#pragma once

#include "base/base.h"
#include "stats/stopping.h"

typedef enum {
    GOAL_TIMES,   // every kernel's time, to the rule's precision
    GOAL_VERDICT, // whether the second of two kernels differs from the first
    GOAL_HEAT,    // the fastest of many, with losers dropping out as they fall behind
    GOAL_FINAL,   // the same among a few, with all the care of a verdict
} Goal;

typedef struct {
    int kernel;   // its place in the group
    guint number; // rises from one of its turns to the next
} Turn;

enum { MOST_TURNS_AT_ONCE = 256 };

typedef struct {
    // Takes the turns in order, and gives the time of each.
    bool (*take)(void *context, const Turn *turns, int count, double *ns, GError **error);
    void *context;
    Timer timer;
    guint copies;     // of each kernel's code, among which the turns rotate
    bool may_warm_up; // so that early rounds are dropped while the times fall
} SampleSource;

// Gives a Series for each kernel, without the warm-up. The caller frees the array.
GPtrArray *time_rounds(const SampleSource *source, int size, Goal goal, const StopRule *rule,
                       GError **error);
