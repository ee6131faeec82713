// Decides which git checkout the revisions on the command line are of.
#pragma once

#include "model/settings.h"
#include "suite/suite.h"

// Gives its top. That is --repository; or the suite's own checkout; or the one that its toolchain
// or its parameters lead into; or that of the working folder. Warns if the suite lies in one
// checkout and seems to measure another.
const char *repository_find(const char *file, const DeviceFacts *device, const Settings *settings,
                            GError **error);
