// Loads a suite from the working tree or from a commit, and runs its `prepare` step there.
#pragma once

#include "model/settings.h"
#include "suite/suite.h"

Suite *open_suite(const char *file, const DeviceFacts *device, const Settings *settings,
                  GError **error);

// The same suite as it is in a git revision of the checkout that repository_find gives. A revision
// that lacks it borrows it. The tree, and what `prepare` built in it, are cached.
Suite *open_suite_at(const char *file, const char *revision, const DeviceFacts *device,
                     const Settings *settings, GError **error);

// Has the next run check that suite's revision out and prepare it afresh.
void discard_tree(const Suite *suite);
