#include "base/text.h"
#include "cli/commands.h"
#include "execute/probe.h"
#include "pipeline/pipeline.h"
#include "report/reports.h"
#include "report/text/progress.h"
#include "store/run_folder.h"

#include <stdio.h>

enum { DEFAULT_TRIALS = 5, MOST_SIZES = 8 };
static const double RELIABLE_SHARE = 0.9;

// The trials of one planted slowdown.
typedef struct {
    double planted_pct, squared_error;
    guint trials, regressed, improved, inconclusive;
} Tally;

static int by_size(const void *a, const void *b) {
    return (((const Tally *)a)->planted_pct > ((const Tally *)b)->planted_pct) -
           (((const Tally *)a)->planted_pct < ((const Tally *)b)->planted_pct);
}

static size_t count_trials(const Run *run, Tally tallies[MOST_SIZES]) {
    size_t sizes = 0;
    FOR_EACH (Comparison, each, run->comparisons) {
        g_autoptr(Values) values = values_parse(each->key.id, NULL);
        double planted_pct = g_ascii_strtod(values_get(values, intern("planted")), NULL);
        Tally *tally = tallies;
        while (tally < tallies + sizes && tally->planted_pct != planted_pct)
            tally++;
        if (tally == tallies + sizes)
            tallies[sizes++] = (Tally){.planted_pct = planted_pct};
        tally->trials++;
        tally->regressed += each->verdict == VERDICT_REGRESSED;
        tally->improved += each->verdict == VERDICT_IMPROVED;
        tally->inconclusive += each->verdict == VERDICT_INCONCLUSIVE;
        tally->squared_error += pow(each->change_pct - planted_pct, 2);
    }
    qsort(tallies, sizes, sizeof *tallies, by_size);
    return sizes;
}

static ExitCode conclude(const Run *run, double threshold_pct) {
    Tally tallies[MOST_SIZES] = {0};
    size_t sizes = count_trials(run, tallies);
    printf("Threshold %g%%, timer's resolution %s.\n\n  planted  trials  regressed  inconclusive  "
           "RMS error\n",
           threshold_pct, text_duration(run->timer_resolution_ns));
    for (const Tally *tally = tallies; tally < tallies + sizes; tally++)
        printf("  %6.3g%%  %6u  %9u  %12u  %8.2f%%\n", tally->planted_pct, tally->trials,
               tally->regressed, tally->inconclusive, sqrt(tally->squared_error / tally->trials));
    guint false_alarms = tallies->regressed + tallies->improved;
    printf("\nFalse alarms: %u in %u trials of equivalent code.\n", false_alarms, tallies->trials);

    size_t smallest = sizes;
    while (smallest > 1 &&
           tallies[smallest - 1].regressed >= RELIABLE_SHARE * tallies[smallest - 1].trials)
        smallest--;
    if (smallest < sizes)
        printf("Smallest slowdown caught in at least %g%% of trials: %g%%.\n", 100 * RELIABLE_SHARE,
               tallies[smallest].planted_pct);
    else
        printf("No slowdown was caught in %g%% of trials; quieten the machine, or raise --budget "
               "or --threshold.\n",
               100 * RELIABLE_SHARE);
    return false_alarms || smallest == sizes ? EXIT_CANNOT_SAY : EXIT_PASSED;
}

static ExitCode try_planted_changes(const Options *options, const char *folder, GError **error) {
    Settings settings = options->settings;
    g_autoptr(GPtrArray) files = resources_extract("suites/selftest", folder, error);
    g_autoptr(GPtrArray) devices = files ? choose_devices(&settings, NULL, error) : NULL;
    if (!devices)
        return EXIT_BAD_INPUT;
    double threshold_pct = isnan(settings.threshold_pct)
                               ? policy_for(((DeviceFacts *)devices->pdata[0])->kind).threshold_pct
                               : settings.threshold_pct;
    if (threshold_pct <= 0 || threshold_pct > 100) {
        fail(error, "--threshold must be above 0 and at most 100 here, since the planted slowdowns "
                    "are multiples of it");
        return EXIT_BAD_INPUT;
    }
    settings.suites = (const char *[]){path_join(folder, "selftest.lua"), NULL};
    settings.parameters = (const char *[]){
        intern_printf("threshold=%g", threshold_pct),
        intern_printf("trials=%d", options->trials ? options->trials : DEFAULT_TRIALS), NULL};
    settings.across = "side=old:new";
    settings.out = settings.out ? settings.out : path_join(folder, "run");
    g_autoptr(Session) session = session_open(&settings, error);
    if (!session)
        return EXIT_BAD_INPUT;
    if (!pipeline_run(session, (RunListener){print_progress}, error) ||
        !run_save(session->run, error))
        return EXIT_CANNOT_SAY;
    g_autoptr(Summary) summary = summary_new(session->run);
    if (summary->gate.failed || summary->gate.compared < session->run->comparisons->len ||
        !summary->gate.compared) {
        fail(error, "the test kernels did not all run%s",
             summary->troubles->len
                 ? intern_printf(": %s", ((Trouble *)summary->troubles->pdata[0])->note)
                 : "");
        return EXIT_CANNOT_SAY;
    }
    return !options->settings.out || write_reports(summary, false, error)
               ? conclude(session->run, threshold_pct)
               : EXIT_CANNOT_SAY;
}

static ExitCode selftest(const Options *options, GError **error) {
    g_autofree char *folder = g_dir_make_tmp("perfsweep-XXXXXX", error);
    if (!folder)
        return EXIT_CANNOT_SAY;
    ExitCode exit_code = try_planted_changes(options, folder, error);
    path_remove(folder);
    return exit_code;
}

const Command SELFTEST_COMMAND = {
    "selftest",
    "",
    "Measure this machine's false alarms, and the smallest slowdown that it catches.",
    TEXTS("out", "device", "threshold", "budget", "cache", "trials", "jobs"),
    "  perfsweep selftest\n"
    "  perfsweep selftest --threshold 5 --trials 10\n",
    0,
    0,
    selftest,
};
