#include "workflow/bisect.h"
#include "base/text.h"
#include "cli/commands.h"
#include "report/wording.h"
#include "vcs/git.h"

#include <stdio.h>

static ExitCode find_commit(const Options *options, GError **error) {
    const char *bad = options->bad ? options->bad : "HEAD";
    g_autoptr(GPtrArray) skipped = g_ptr_array_new();
    Bisection found = {.skipped = skipped};
    if (!options->good)
        fail(error, "bisect needs --good REV: a revision in which the case was still fast");
    if (!options->good || !bisect(&options->settings, options->good, bad, &found, error))
        return EXIT_BAD_INPUT;
    if (!found.first_bad) {
        printf("Nothing to find: %s is not slower than %s.\n", bad, options->good);
        return EXIT_CANNOT_SAY;
    }
    printf("%s is %s than in %s.\n", text_printable(found.case_id), words_change(found.change_pct),
           options->good);
    printf("%s %s\n",
           skipped->len ? "The first bad commit is one of these, since some could not be judged:\n "
                        : "First bad commit:",
           text_printable(git_summary(found.top, found.first_bad)));
    FOR_EACH (const char, commit, skipped)
        printf("  %s\n", text_printable(git_summary(found.top, commit)));
    printf("Report: %s/%.12s/report.html\n", found.runs, found.first_bad);
    return skipped->len ? EXIT_CANNOT_SAY : EXIT_PASSED;
}

const Command BISECT_COMMAND = {
    "bisect",
    "SUITE",
    "Find the commit that slowed a case. Your checkout is left alone.",
    TEXTS("good", "bad", "repository", "filter", "out", "device", "level", "set", "threshold",
          "budget", "timeout", "jobs", "cache"),
    "  perfsweep bisect suites/gemm.lua --good v1.2 --filter 'dtype=f16 layout=NT'\n",
    1,
    1,
    find_commit,
};
