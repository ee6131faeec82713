// Finding the fastest of many kernels with few launches. Most configs are far from the best, and
// one launch shows that; only the close ones are launched again.
#pragma once

#include "stats/stopping.h"

enum { HEAT_SIZE = 32 };

typedef struct {
    double *ns;
    int count;
    bool out;
} Contender;

// Call it after each round of a heat. Puts out the clear losers, and returns whether the heat is
// over.
bool race_cull(Contender *contenders, int size, const Timer *timer, const StopRule *rule,
               double spent_s);

// What a contender's samples come to. While they are few, the best stands for them.
double race_time(const double *ns, int count);

// The fastest of those that ran to the end; -1 if every time is NaN.
int heat_winner(const double *times, const int *counts, int size);

typedef struct {
    // Runs one heat among these contenders, and gives each one's time: NaN for one that cannot run.
    // It sets `*winner` to a place in `contenders`, or to -1 if none can.
    bool (*heat)(const int *contenders, int size, bool is_final, double *times, int *winner,
                 void *context);
    void *context;
} Track;

// Races all contenders, in heats that each include the leader so far, and then the closest in a
// final. Sets `*winner`, to -1 if none can run. Fails if a heat does.
bool run_tournament(int count, const Track *track, int *winner);
