// The static site of a history: an overview, a page for each suite and device, and one for each
// case.
#pragma once

#include "history/trend.h"

// `trends` are sorted by suite and device. Gives the number of changes, or -1.
int write_site(GPtrArray *trends, const char *folder, GError **error);
