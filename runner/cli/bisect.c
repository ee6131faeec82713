#include "workflow/bisect.h"
#include "base/text.h"
#include "cli/commands.h"
#include "vcs/git.h"

#include <stdio.h>

static void print_finding(const Bisection *found, const char *good) {
    const char *what = text_printable(found->case_id ? found->case_id : "The suite");
    const char *change = text_printable(found->change);
    if (found->sought == SOUGHT_BREAKAGE)
        printf("%s worked in %s, and was then broken (%s).\n", what, good, change);
    else
        printf("%s is %s than in %s.\n", what, change, good);
    const char *kind = found->sought == SOUGHT_SPEED_UP ? "faster" : "bad";
    if (found->skipped->len)
        printf("The first %s commit is one of these, since some could not be judged:\n  ", kind);
    else
        printf("First %s commit: ", kind);
    printf("%s\n", text_printable(git_summary(found->top, found->first)));
    FOR_EACH (const char, commit, found->skipped)
        printf("  %s\n", text_printable(git_summary(found->top, commit)));
    if (found->report)
        printf("Report: %s\n", found->report);
}

static ExitCode find_commit(const Options *options, GError **error) {
    const char *bad = options->bad ? options->bad : "HEAD";
    g_autoptr(GPtrArray) skipped = g_ptr_array_new();
    Bisection found = {.skipped = skipped};
    if (!options->good)
        fail(error, "bisect needs --good REV: a revision from before the change");
    if (!options->good || !bisect(&options->settings, options->good, bad, &found, error))
        return EXIT_BAD_INPUT;
    if (!found.first) {
        printf("Nothing to find: no case is slower, broken or faster in %s than in %s.\n", bad,
               options->good);
        return EXIT_CANNOT_SAY;
    }
    print_finding(&found, options->good);
    return skipped->len ? EXIT_CANNOT_SAY : EXIT_PASSED;
}

const Command BISECT_COMMAND = {
    "bisect",
    "SUITE",
    "Find the commit that slowed, broke or sped up a case. Your checkout is left alone.",
    TEXTS("good", "bad", "repository", "filter", "out", "device", "level", "set", "threshold",
          "budget", "timeout", "jobs", "cache"),
    "  perfsweep bisect suites/gemm.lua --good v1.2 --filter 'dtype=f16 layout=NT'\n",
    1,
    1,
    find_commit,
};
