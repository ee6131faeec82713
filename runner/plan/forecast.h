// --dry-run: how much work a level is, and about how long it would take.
#pragma once

#include "plan/session.h"

typedef struct {
    guint cases, skipped, builds, uncached_builds;
    double build_s, measure_s, total_s;
    bool from_baseline; // most kernel times are stored ones, not guesses from the roofline
} Forecast;

// Times nothing. To learn what a build costs it compiles one kernel, unless `*one_build_s` is
// known.
Forecast forecast_session(const Session *session, double *one_build_s);
