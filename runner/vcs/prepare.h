// Runs a suite's `prepare` step, and tells which files of the other side it has touched.
//
// vcs/trees.h calls one of the first three once it has loaded the suite. They fill the suite's
// `preparation`, which the rest read.
#pragma once

#include "model/settings.h"
#include "suite/suite.h"

// Building a compiler can take hours. The step is not a case, so --timeout does not apply.
#define PREPARE_TIMEOUT_S (24 * 3600.0)

bool prepare_working_tree(Suite *suite, const Settings *settings, GError **error);
// Watches the step, and keeps in the tree what it saw.
bool prepare_revision(Suite *suite, const Settings *settings, GError **error);
// For a tree that an earlier run prepared. False if it has no record of that.
bool prepare_recall(Suite *suite);

// Fails if a revision's step has read a file of the working tree, by the rule for builds.
bool prepare_check_reads(const Suite *suite, GError **error);

// Whether the question below is worth asking.
bool prepare_may_have_shared_outputs(const Suite *suite);
// Whether the step wrote this file in a place that both sides share. Compilers' caches do not
// count.
bool prepare_wrote_shared_file(const Suite *suite, const char *path);
