// The one timing loop. It takes a group of kernels over shared buffers and launches each once a
// round, in a new random order, until the rule says stop. It allocates nothing.
#pragma once

#include "stats/stopping.h"
#include "worker/instance.h"

typedef struct Stopwatch Stopwatch;

// Reads `flush_bytes` before each sample; zero leaves the cache warm. Calibrates its timer,
// unless that is `known`.
Stopwatch *stopwatch_new(OpenDevice *device, size_t flush_bytes, double empty_kernel_ns,
                         const Timer *known, GError **error);
const Timer *stopwatch_timer(const Stopwatch *stopwatch);

typedef enum {
    GOAL_TIMES,   // every kernel's time, to the rule's precision
    GOAL_VERDICT, // whether the second of two kernels differs from the first
    GOAL_HEAT,    // the fastest of many, with losers dropping out as they fall behind
    GOAL_FINAL,   // the same among a few, with all the care of a verdict
} Goal;

typedef struct {
    const Instance *instance;
    // Warm-up is left out of both.
    double *ns;       // the best launch of each round; room for MOST_ROUNDS
    double *launches; // room for MOST_TIMED_LAUNCHES
    int count, launch_count;
    bool out; // of a race
} Timed;

bool stopwatch_time(Stopwatch *stopwatch, Timed *group, int size, Goal goal, const StopRule *rule,
                    GError **error);
