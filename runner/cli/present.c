#include "cli/present.h"

#include "base/files.h"
#include "history/database.h"
#include "report/reports.h"
#include "report/text/tuning.h"

#include <stdio.h>

// The first night has no history yet, and one that cannot be read must not cost the verdict.
static GHashTable *known_regressions(const Run *run, const char *db) {
    if (!history_exists(db)) {
        say("There is no history %s yet, so every regression counts as new.", db);
        return g_hash_table_new(NULL, NULL);
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(History) history = history_open(db, false, &error);
    GHashTable *known = history ? history_known_regressions(history, run, &error) : NULL;
    if (error)
        say("Regressions are not marked as new or known: %s", error->message);
    return known;
}

ExitCode present_run(const Run *run, const Options *options, GError **error) {
    g_autoptr(Summary) summary = summary_new(run);
    // First, since the page waits for the history, gnuplot and the disassemblers.
    print_summary(summary);
    summary->known = options->db ? known_regressions(run, options->db) : NULL;
    if (!write_reports(summary, options->split, error) || (run->tunes && !write_tuning(run, error)))
        return summary->gate.exit_code == EXIT_REGRESSED ? EXIT_REGRESSED : EXIT_CANNOT_SAY;
    printf("Report: %s\n", path_join(run->folder, "report.html"));
    return summary->gate.exit_code;
}
