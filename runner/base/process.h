// Short commands that are run to their end. Arguments never pass through a shell.
#pragma once

#include "base/names.h"

// Clears the variables that would mislead the programs that we run. Call it before any thread.
void process_settle_environment(void);

// What the command printed on stdout, without the white space around it. On failure the error
// holds its stderr. `folder` may be NULL.
char *process_output(const char *folder, const char *const *argv, GError **error);

// Our environment with these NAME=VALUE, which may be NULL.
GStrv environment_with(const char *const *changes);
// Makes those changes to our own, in a process whose other threads do not read it. A bare NAME is
// removed. Gives the changes that undo them.
GStrv environment_change(const char *const *changes);

typedef struct {
    const char *input, *output; // files for stdin, and for stdout to be added to; NULL for our own
    gint64 most_output_bytes;   // in that file; the program is ended if it prints more
} Redirection;

bool process_run_redirected(const char *const *argv, const Redirection *to, GError **error);
