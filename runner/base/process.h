// Short commands that are run to their end. Arguments never pass through a shell.
#pragma once

#include "base/base.h"

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})

// Clears the variables that would mislead the programs that we run. Call it before any thread.
void process_settle_environment(void);

// What the command printed on stdout, without the white space around it. On failure the error
// holds its stderr. `folder` may be NULL.
char *process_output(const char *folder, const char *const *argv, GError **error);

typedef struct {
    const char *input, *output; // files for stdin, and for stdout to be added to; NULL for our own
    const char *const *environment; // NAME=VALUE, beside our own
} Redirection;

bool process_run_redirected(const char *const *argv, const Redirection *to, GError **error);
