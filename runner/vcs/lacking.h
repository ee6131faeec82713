// Tells an old side that is broken from one that lacks what only the user's checkout has. The cases
// of the second would pass as added, however slow they have become.
#pragma once

#include "build/pool.h"
#include "suite/suite.h"

// Each fails if such a lack may be the cause. `old` is NULL when no revision is compared with.
bool check_failed_build(const Suite *old, const char *request, const Build *build, GError **error);
// For a tool or a library that does not start.
bool check_old_result(const Suite *old, const Result *result, GError **error);
