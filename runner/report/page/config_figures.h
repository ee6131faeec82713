// Figures that set a suite's configs side by side.
#pragma once

#include "model/run.h"
#include "report/page/gnuplot.h"

// Adds each figure that the run has data for, and its caption.
void add_config_figures(Gnuplot *gnuplot, const Run *run, GPtrArray *captions);
