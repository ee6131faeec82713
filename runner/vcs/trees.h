// Loads a suite from the working tree or from a commit, and runs its `prepare` step there.
#pragma once

#include "model/settings.h"
#include "suite/suite.h"

Suite *open_suite(const char *file, const DeviceFacts *device, const Settings *settings,
                  GError **error);

// The same file as it is in a git revision. That tree, and what `prepare` built in it, are cached
// by commit. Gives NULL and no error if the revision has no such file.
Suite *open_suite_at(const char *file, const char *revision, const DeviceFacts *device,
                     const Settings *settings, GError **error);
