// Finds the commit that slowed a case, broke it or sped it up. Each commit that is tried is run in
// alternation with the good one.
//
// The caller makes and frees the array `skipped`. Texts are interned.
#pragma once

#include "model/settings.h"

// In the order in which they are chosen.
typedef enum { SOUGHT_SLOWDOWN, SOUGHT_BREAKAGE, SOUGHT_SPEED_UP } Sought;

typedef struct {
    Sought sought;
    const char *case_id; // NULL if the suite as a whole is broken
    const char *first;   // the first commit that shows the change
    const char *change;  // as that commit shows it: "12.3% slower", or how it is broken
    const char *report;  // of that commit; NULL if it could not be run
    GPtrArray *skipped;  // commits before it that could not be judged, and may be the first instead
    const char *top;     // of the checkout
} Bisection;

// Prints each step. Leaves `first` NULL if no case differs between `good` and `bad`.
bool bisect(const Settings *settings, const char *good, const char *bad, Bisection *found,
            GError **error);
