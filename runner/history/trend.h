// What a case's timeline comes to: its times without the machine's drift, and where they changed.
#pragma once

#include "history/database.h"
#include "stats/changes.h"

typedef struct {
    const Timeline *timeline;
    const Point **points; // the timed ones
    double *ns;           // for each of them
    int count;
    bool is_corrected;  // by paired ratios
    GPtrArray *changes; // TrendChange
} Trend;

typedef struct {
    const Trend *trend;
    Shift shift;
    const Point *before, *first, *last; // the last at the old level, and the shift's own
    const char *reason;                 // if it was accepted
} TrendChange;

#define WHEN_A_CHANGE_SHOWS "A change shows once there are six runs, and three have it."

Trend *trend_new(const Timeline *timeline);
void trend_free(Trend *trend);
