#include "cli/sweeping.h"

#include "base/text.h"
#include "cli/present.h"
#include "pipeline/pipeline.h"
#include "plan/resume.h"
#include "report/page/details.h"
#include "report/text/progress.h"
#include "store/merge.h"
#include "workflow/accept.h"
#include "workflow/slurm.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// A first baseline is stored only if the run is sound in every other way.
static bool accept_if_passing(Run *run, const Options *options, GError **error) {
    FOR_EACH (SuiteInfo, suite, run->suites)
        suite->first_baseline = !suite->base;
    bool passes = gate_of(run).exit_code == EXIT_PASSED;
    run->accepted = passes && accept_run(run,
                                         &(Acceptance){ACCEPT_GAINS, options->settings.baselines,
                                                       options->reason, NULL, false},
                                         error);
    FOR_EACH (SuiteInfo, suite, run->suites)
        suite->first_baseline &= run->accepted;
    if (!passes)
        say("The run was not accepted, because the gate did not pass.");
    return !*error && (!run->accepted || run_save_manifest(run, error));
}

ExitCode finish_run(Run *run, const Options *options, GError **error) {
    if (!run_save(run, error))
        return EXIT_CANNOT_SAY;
    // Whatever becomes of the baseline, the run is shown.
    g_autoptr(GError) refusal = NULL;
    if (options->accept && !run->accepted && !accept_if_passing(run, options, &refusal))
        say("perfsweep: %s", refusal->message);
    ExitCode verdict = present_run(run, options, error);
    return refusal && verdict == EXIT_PASSED ? EXIT_CANNOT_SAY : verdict;
}

static const char *resume_advice;

static void advise_and_end(int signal_number) {
    if (write(STDERR_FILENO, resume_advice, strlen(resume_advice)) < 0)
        _exit(EXIT_CANNOT_SAY);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static ExitCode sweep_here(const Options *options, const Settings *settings, GError **error) {
    g_autoptr(Session) session = session_open(settings, error);
    if (!session)
        return EXIT_BAD_INPUT;
    const char *advice =
        intern_printf("What was finished is kept. To go on, add: --resume --out %s",
                      text_shell_word(session->run->folder));
    resume_advice = intern_printf("\nInterrupted. %s\n", advice);
    signal(SIGINT, advise_and_end);
    signal(SIGTERM, advise_and_end);
    // A cpu's cores are needed for the timing.
    RunListener listener = {print_progress,
                            kind_is_gpu(session->device.kind) ? details_look_ahead : NULL};
    ExitCode verdict = pipeline_run(session, listener, error)
                           ? finish_run(session->run, options, error)
                           : EXIT_CANNOT_SAY;
    if (*error && (*error)->domain != MIXED_SIDES_ERROR) {
        g_autoptr(GError) cause = g_steal_pointer(error);
        fail(error, "%s\n%s", cause->message, advice);
    }
    return verdict;
}

static ExitCode sweep_on_slurm(const Options *options, const Settings *settings, GError **error) {
    const char *earlier = slurm_job_in(settings->out);
    g_autoptr(RunFolder) folder = run_folder_open(settings->out, settings->resume, error);
    if (!folder)
        return EXIT_BAD_INPUT;
    g_autoptr(GPtrArray) shards = slurm_run(
        &(ArrayJob){folder->path, options->slurm, options->forwarded, options->sbatch, earlier},
        error);
    g_autoptr(Run) merged = shards ? merge_runs(shards, error) : NULL;
    if (!merged)
        return EXIT_BAD_INPUT;
    merged->folder = folder->path;
    merged->command = settings->command;
    if (!merged->complete)
        say("To finish the rest, add: --resume --out %s", text_shell_word(folder->path));
    return merge_files(shards, merged, error) ? finish_run(merged, options, error)
                                              : EXIT_CANNOT_SAY;
}

ExitCode sweep_and_present(const Options *options, GError **error) {
    Settings settings = options->settings;
    if (options->dry_run)
        return forecast_levels(settings, error);
    if (settings.resume && !settings.out && !(settings.out = run_folder_last_unfinished(error)))
        return EXIT_BAD_INPUT;
    g_autoptr(Run) earlier = settings.resume ? run_load(settings.out, NULL) : NULL;
    if (earlier && earlier->complete && earlier->job != JOB_BASELINE) {
        if (!check_finished_run_holds(settings, earlier, error))
            return EXIT_BAD_INPUT;
        say("%s was finished already, and nothing has changed since.", settings.out);
        return finish_run(earlier, options, error);
    }
    // So far only the run that is to be finished was read, and its files will be replaced.
    inputs_forget();
    if (options->slurm)
        return sweep_on_slurm(options, &settings, error);
    return sweep_here(options, &settings, error);
}
