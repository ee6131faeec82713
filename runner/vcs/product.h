// Tells a new file of the code that is measured from a benchmark's own. A revision that borrowed
// one would run the new code in place of its own.
#pragma once

#include "vcs/needs.h"

// Why the file seems to take the place of the revision's code, as words that follow its name. NULL
// if it does not. `entries` are the functions that the cases launch.
const char *product_replaced_by(const Need *need, const Needs *needs, const char *top,
                                const char *commit, GPtrArray *entries);
