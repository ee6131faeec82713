// What a build read, as a list that says later whether it would read the same. Safe to call from
// any thread.
//
// A list is text, with a line for each file that was read or looked for. Paths below the build's
// folder are relative, so that the same sources in another tree match it.
#pragma once

#include "base/base.h"

typedef struct {
    const char *folder;  // where the build ran
    const char *scratch; // the run's own files, which are left out
    bool is_in_process;  // the compiler's libraries are part of its identity, and are left out too
} ReadsScope;

// From the log of build/watch.h. NULL if that does not say all, or a file changed meanwhile.
const char *reads_list(const char *log, ReadsScope scope);
// Whether every file is still as the list says.
bool reads_hold(const char *list, const char *folder);

// The absolute paths of the files whose contents were read, interned, with a newline after each.
const char *reads_files_of_list(const char *list, const char *folder);
const char *reads_files_of_log(const char *log, ReadsScope scope);
// The same for the files that were written, going by the log and by their stamps.
const char *reads_outputs_of_log(const char *log);
