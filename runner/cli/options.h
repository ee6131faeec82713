// The command line: one table of options, of which each command names those that it takes.
#pragma once

#include "judge/gate.h"
#include "model/settings.h"

typedef struct {
    Settings settings;
    const char *const *operands;
    guint operand_count;
    bool accept, check_only, dry_run, prune, environment, skipped;
    const char *reason, *good, *bad;
    int trials, slurm;
    const char *const *sbatch;    // NULL if there are none
    const char *const *forwarded; // the command as each shard runs it
    const char *db;
    bool split;
} Options;

typedef struct {
    const char *name, *operands;
    const char *summary;
    const char *const *options; // their names
    const char *examples;       // one a line
    guint least_operands, most_operands;
    // Sets `error` when it returns EXIT_BAD_INPUT, and may when it returns EXIT_CANNOT_SAY.
    ExitCode (*run)(const Options *options, GError **error);
} Command;

// `argv` starts at the command's name. The options last as long as the process.
bool options_parse(const Command *command, char **argv, Options *options, GError **error);
