// LD_LIBRARY_PATH goes before the folder that a build names with -rpath. Under --against-set, it
// would give both sides one library, whichever each was linked with.
//
// Call check_linking after a case's check. It keeps nothing.
#pragma once

#include "plan/kept_kernels.h"

// Fails if that variable has made the kernel load another library than its build linked.
bool check_linking(const Build *build, const Kernel *kernel, const CheckReply *reply,
                   GError **error);
