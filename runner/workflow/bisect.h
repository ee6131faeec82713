// Finds the commit that slowed a case. Each commit is timed in alternation with the good one.
#pragma once

#include "model/settings.h"

typedef struct {
    const char *case_id;
    const char *first_bad;
    double change_pct; // of that commit, against the good one
    GPtrArray
        *skipped; // commits before it that could not be judged, and may be the first in its place
    const char *top;  // of the checkout
    const char *runs; // holds a run for each commit that was tried
} Bisection;

// Prints each step. Leaves `first_bad` NULL if `bad` is not slower than `good`.
bool bisect(const Settings *settings, const char *good, const char *bad, Bisection *found,
            GError **error);
