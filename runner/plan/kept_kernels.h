// What a run keeps of a kernel, so that a baseline can replay it on a later night.
//
// Code that stands alone is kept as it is built. On a cpu, a kernel's check also shows which shared
// libraries it loads, and a copy of each is kept with it. Tools, libraries on a GPU, and code that
// starts other programs cannot be kept.
#pragma once

#include "plan/sweep.h"

// UsedFile: the shared libraries that a checked kernel has loaded, but for the system's runtimes.
// The caller frees the array.
GArray *libraries_loaded(const Kernel *kernel, const CheckReply *reply);

// Sets `*id` to the kernel's name in the run's kernels/, or to NULL if it cannot be kept. `reply`
// is NULL for a kernel that has only been built.
bool keep_kernel(const Sweep *sweep, const Build *build, const Kernel *kernel,
                 const CheckReply *reply, const char **id, GError **error);

// Fails the case if a baseline's kernel has loaded a library of today's in place of a copy.
bool check_replay_is_whole(const Kernel *kernel, const CheckReply *reply, GError **error);
