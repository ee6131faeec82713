#include "cli/commands.h"
#include "cli/present.h"
#include "store/run_files.h"

static ExitCode report(const Options *options, GError **error) {
    g_autoptr(Run) run = run_load(options->operands[0], error);
    if (run && run->job == JOB_BASELINE)
        fail(error, "%s is a baseline, which has no reports; to see one, compare it with a run",
             run->folder);
    if (!run || *error)
        return EXIT_BAD_INPUT;
    // The job here is the reports. The run has had its own exit code.
    present_run(run, options, error);
    return *error ? EXIT_BAD_INPUT : EXIT_PASSED;
}

const Command REPORT_COMMAND = {
    "report",
    "RUN",
    "Write a run's reports again. Needs no device.",
    TEXTS("db", "split"),
    "  perfsweep report perf-runs/20270102-031500\n",
    1,
    1,
    report,
};
