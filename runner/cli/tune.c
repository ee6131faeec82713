#include "cli/commands.h"
#include "cli/sweeping.h"

static ExitCode tune(const Options *asked, GError **error) {
    Options options = *asked;
    options.settings.job = JOB_TIME;
    options.settings.tunes = true;
    options.settings.no_baseline =
        !options.settings.against && !options.settings.against_parameters;
    if (options.settings.share_pct <= 1 || options.settings.share_pct > 100) {
        fail(error, "--share is a percentage of the best speed, above 1 and up to 100, such as 93");
        return EXIT_BAD_INPUT;
    }
    return sweep_and_present(&options, error);
}

const Command TUNE_COMMAND = {
    "tune",
    "SUITE...",
    "Find the best config of each problem, and the smallest set that serves them all.",
    TEXTS("out", "device", "level", "filter", "shapes", "set", "share", "against", "against-set",
          "repository", "threshold", "budget", "timeout", "jobs", "cache", "dry-run", "resume",
          "shard", "slurm", "sbatch"),
    "  perfsweep tune suites/gemm.lua --level exhaustive\n"
    "  perfsweep tune suites/gemm.lua --against main\n",
    1,
    G_MAXUINT,
    tune,
};
