// Progress with the time left, on stderr: one changing line on a terminal, else a plain line now
// and then.
#pragma once

#include "model/progress.h"

// A ProgressListener.
void print_progress(const Progress *progress);
