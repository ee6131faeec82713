// Tells an old side that is broken from one that lacks what only the user's checkout has. The cases
// of the second would pass as added, however slow they have become.
#pragma once

#include "build/pool.h"
#include "suite/suite.h"

// Fails if the failed build is of `old`, which may be NULL, and may have failed for such a lack.
bool check_nothing_lacking(const Suite *old, const char *request, const Build *build,
                           GError **error);
