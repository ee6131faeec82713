#include "cli/commands.h"
#include "cli/sweeping.h"

static ExitCode build(const Options *asked, GError **error) {
    Options options = *asked;
    options.settings.job = JOB_BUILD;
    return sweep_and_present(&options, error);
}

const Command BUILD_COMMAND = {
    "build",
    "SUITE...",
    "Compile only, and record registers, spills and shared memory. With --arch it needs no device.",
    TEXTS("out", "device", "arch", "level", "filter", "shapes", "set", "timeout", "jobs", "resume",
          "shard"),
    "  perfsweep build suites/gemm.lua --device hip --arch gfx90a\n",
    1,
    G_MAXUINT,
    build,
};
