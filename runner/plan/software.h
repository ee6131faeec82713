// Names the library or the toolchain that a case runs, with its version, such as "OpenBLAS 0.3.21".
// Where nothing states a version, the start of the file's digest stands for it.
#pragma once

#include "plan/sweep.h"

// `libraries` are UsedFile: those that the case has loaded. Gives an interned text.
const char *software_of_case(const Sweep *sweep, const PlannedCase *planned,
                             const CheckReply *reply, GArray *libraries);
