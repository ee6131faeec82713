// The files that a case runs and perfsweep does not build: a tool, or a ready library.
#pragma once

#include "suite/plan.h"

// Absolute paths, interned. A tool's program comes first, and then the arguments that name files.
GPtrArray *external_files(const PlannedCase *planned);

// Where a command that runs in `folder` finds its program, by its own "environment".
const char *find_program(const char *name, const char *folder, json_object *command);
