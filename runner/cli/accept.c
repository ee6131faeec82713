#include "workflow/accept.h"
#include "cli/commands.h"
#include "store/run_folder.h"

static ExitCode accept(const Options *options, GError **error) {
    const Settings *settings = &options->settings;
    g_autoptr(Filter) filter = settings->filter ? filter_parse(settings->filter, error) : NULL;
    g_autoptr(Run) run = *error ? NULL : run_load(options->operands[0], error);
    Acceptance acceptance = {options->environment ? ACCEPT_TIMES : ACCEPT_ALL, settings->baselines,
                             options->reason, filter, options->prune};
    return run && accept_run(run, &acceptance, error) ? EXIT_PASSED : EXIT_BAD_INPUT;
}

const Command ACCEPT_COMMAND = {
    "accept",
    "RUN",
    "Make a run, or its filtered cases, the baseline.",
    TEXTS("baselines", "filter", "reason", "prune", "environment"),
    "  perfsweep accept perf-runs/20270102-031500 --reason 'bounds checks cost 3%'\n"
    "  perfsweep accept perf-runs/20270102-031500 --filter 'dtype=f16'\n",
    1,
    1,
    accept,
};
