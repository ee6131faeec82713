// A few numbers that stand for a kernel's output in a row of a table, so that a changed output
// shows without the old kernel.
//
// Each result buffer gives SAMPLED_ELEMENTS elements from seeded places, the sum of all its
// elements under seeded signs, and the number of those that are not finite. Each is written
// VALUE~TOLERANCE, with spaces between.
#pragma once

#include "base/base.h"

enum { SAMPLED_ELEMENTS = 6 };

void output_sample_append(GString *sample, double value, double tolerance);

// How the new output differs from the old, or NULL if it does not or a sample is absent. The new
// one's tolerances apply.
const char *output_sample_difference(const char *old_sample, const char *new_sample);
