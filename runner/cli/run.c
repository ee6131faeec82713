#include "cli/commands.h"
#include "cli/sweeping.h"

static ExitCode run(const Options *asked, GError **error) {
    Options options = *asked;
    Settings *settings = &options.settings;
    settings->job = options.check_only ? JOB_CHECK : JOB_TIME;
    bool compares_nothing = settings->no_baseline || options.check_only;
    bool has_old_suite = settings->against || settings->against_parameters;
    int purposes = options.accept + compares_nothing + has_old_suite + (settings->across != NULL);
    if (purposes > 1) {
        fail(error, "use only one of --accept, --no-baseline, --check-only, --against (or "
                    "--against-set) and --across");
        return EXIT_BAD_INPUT;
    }
    return sweep_and_present(&options, error);
}

const Command RUN_COMMAND = {
    "run",
    "SUITE...",
    "Build, check and time the cases, compare them with the baseline, and write the reports.",
    TEXTS("db", "split", "out", "baselines", "device", "level", "filter", "shapes", "set",
          "threshold", "budget", "timeout", "jobs", "cache", "accept", "reason", "no-baseline",
          "check-only", "against", "against-set", "repository", "across", "dry-run", "resume",
          "shard", "slurm", "sbatch"),
    "  perfsweep run suites/gemm.lua --accept\n"
    "  perfsweep run suites/gemm.lua --level quick --filter 'dtype=f16'\n"
    "  perfsweep run suites/gemm.lua --against main\n"
    "  perfsweep run suites/toolchains/vendor_blas.lua --set path=/opt/conda --against-set "
    "path=/usr\n"
    "  perfsweep run suites/stream.lua --across unroll=1:4\n"
    "  perfsweep run suites/gemm.lua --slurm 8 --sbatch=--gpus=1\n",
    1,
    G_MAXUINT,
    run,
};
