// Notes each file that a build, a tool or a `prepare` step opens, runs or looks for, in a builder
// process and all that it starts.
//
// A second process follows them with ptrace. A seccomp filter stops them only at the calls that
// name a file. This sees any compiler, and the run-time ones too, which write no dependency file.
#pragma once

#include "base/base.h"

#include <sys/stat.h>

// A line of the log is one of these, the file's stamp at that moment, a tab, and its absolute path.
typedef enum {
    TOUCH_READ = 'r',
    TOUCH_LOOK = 's', // at whether it is there
    TOUCH_LINK = 'l', // at where it leads
    TOUCH_LIST = 'd',
    TOUCH_WRITE = 'w',
    TOUCH_UNKNOWN = '?', // something that hides what was read, such as a talk with a server
} Touch;

typedef enum {
    WATCH_NOTHING,
    WATCH_EVERYTHING,
    // Only the files that are read or replaced, each once, for a process that has a single job.
    // That keeps the log of a compiler's whole build short.
    WATCH_CONTENTS,
} WatchDepth;

// Watches the calling thread from now on, for good, at the depth of the first call. False where the
// system does not allow it.
bool watch_start(WatchDepth depth);
// The log since the last call.
char *watch_take_log(void);
// The paths of a log that were looked for and absent, interned, with a newline after each.
const char *watch_missed(const char *log);

// Changes whenever the file does. It allocates nothing.
enum { STAMP_BYTES = 80 };
void file_stamp(const char *path, char stamp[STAMP_BYTES]);
