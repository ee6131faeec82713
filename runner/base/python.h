// The Python installations that a suite's commands may use. Both sides of --against share them.
#pragma once

#include "base/base.h"

// Whether it is a virtual environment or a conda environment.
bool python_is_environment(const char *folder);

// The absolute paths that their editable installs name, interned.
GPtrArray *python_editable_paths(const char *checkout);

// Changes whenever a package is installed in them or removed.
const char *python_packages_digest(const char *checkout);
