// How every command that has a run shows it.
#pragma once

#include "cli/options.h"

// Prints the summary and writes the reports. Gives the gate's exit code.
ExitCode present_run(const Run *run, const Options *options, GError **error);
