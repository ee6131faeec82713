// The figures of a run's page.
#pragma once

#include "report/page/gnuplot.h"
#include "report/summary.h"

// Adds each figure that the run has data for, and gives their captions, in order.
GPtrArray *add_figures(Gnuplot *gnuplot, const Summary *summary);
