#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"

#include <stdio.h>

static ExitCode init(const Options *options, GError **error) {
    const char *folder = options->operand_count ? options->operands[0] : "suites";
    g_autoptr(GPtrArray) written = resources_extract("suites/starter", folder, error);
    if (!written)
        return EXIT_BAD_INPUT;
    FOR_EACH (const char, path, written)
        printf("Wrote %s\n", path);
    printf("Next: perfsweep run %s --accept\n", text_shell_word(path_join(folder, "scale.lua")));
    return EXIT_PASSED;
}

const Command INIT_COMMAND = {
    "init",
    "[DIR]",
    "Write a starter suite and its kernels into DIR (default: suites).",
    (const char *const[]){NULL},
    "  perfsweep init\n",
    0,
    1,
    init,
};
