// Tells what a suite's `prepare` step made in the working tree from what a person wrote there, for
// files that git neither tracks nor ignores. The cache keeps the times at which the step ran.
//
// Read outputs_clock_ns before the step, and call outputs_remember after it.
#pragma once

#include "base/base.h"

gint64 outputs_clock_ns(void);
void outputs_remember(const char *suite_file, gint64 start_ns);

// Whether the file was last written while the step of a suite in that folder ran.
bool is_output_of_prepare(const char *suite_file, const char *path);
