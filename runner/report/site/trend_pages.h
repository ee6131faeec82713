// A page for each case of a history, with its plot. Batches of them share a gnuplot.
#pragma once

#include "history/trend.h"

bool write_trend_pages(GPtrArray *trends, const char *folder, GError **error);
