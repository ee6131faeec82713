// Runs a suite's `prepare` step, and tells which files of the other side it has touched.
//
// vcs/trees.h calls one of the first two once it has loaded the suite. They fill the suite's
// `preparation`, which the rest read.
#pragma once

#include "model/settings.h"
#include "suite/suite.h"

// Building a compiler can take hours. The step is not a case, so --timeout does not apply.
#define PREPARE_TIMEOUT_S (24 * 3600.0)

bool prepare_working_tree(Suite *suite, const Settings *settings, GError **error);
bool prepare_revision(Suite *suite, const Settings *settings, GError **error);

// Whether the step wrote this file in a place that both sides share. Compilers' caches do not
// count.
bool prepare_wrote_shared_file(const Suite *suite, const char *path);
