// Judges results that were measured apart, with no device.
#pragma once

#include "judge/verdict.h"
#include "model/filter.h"

// `threshold_pct` replaces the cases' own unless it is NaN.
void judge_saved_case(Comparison *comparison, SideRow old, SideRow fresh, double threshold_pct,
                      double noise_pct);

// Replaces the comparisons of `fresh` with ones against `base`. Cases outside `filter` are dropped.
bool judge_saved_runs(Run *base, Run *fresh, const Filter *filter, double threshold_pct,
                      GError **error);
