// What `run`, `tune`, `build` and `merge` share.
#pragma once

#include "cli/options.h"

ExitCode sweep_and_present(const Options *options, GError **error);

// Saves the run, accepts it if that was asked and is allowed, and presents it.
ExitCode finish_run(Run *run, const Options *options, GError **error);

// --dry-run.
ExitCode forecast_levels(Settings settings, GError **error);
