#include "base/text.h"
#include "cli/commands.h"
#include "execute/probe.h"
#include "plan/session.h"

#include <stdio.h>

typedef struct {
    const Options *options;
    const Suite *suite;
    guint skipped;
} Listing;

static void print_case(const WalkedCase *walked, void *context) {
    Listing *listing = context;
    listing->skipped += walked->skip != NULL;
    if (listing->options->skipped != (walked->skip != NULL))
        return;
    if (listing->options->operand_count > 1)
        printf("suite=%s ", listing->suite->info.name);
    fputs(walked->id, stdout);
    if (walked->skip)
        printf("\t%s",
               intern_take(g_strdelimit(g_strdup(text_printable(walked->skip)), "\n", ' ')));
    putchar('\n');
}

static ExitCode list(const Options *options, GError **error) {
    const Settings *settings = &options->settings;
    g_autoptr(Filter) filter = settings->filter ? filter_parse(settings->filter, error) : NULL;
    g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func((GDestroyNotify)suite_free);
    g_autoptr(GPtrArray) devices = *error ? NULL : choose_devices(settings, NULL, error);
    if (!devices)
        return EXIT_BAD_INPUT;
    for (const char *const *file = settings->suites; *file; file++) {
        Suite *suite = suite_load(*file, devices->pdata[0],
                                  (SuiteInputs){settings->parameters, settings->shapes}, error);
        if (!suite)
            return EXIT_BAD_INPUT;
        g_ptr_array_add(suites, suite);
    }
    if (!check_filter_names(filter, suites, error))
        return EXIT_BAD_INPUT;
    Listing listing = {.options = options};
    FOR_EACH (Suite, suite, suites) {
        listing.suite = suite;
        if (!suite_walk(suite,
                        &(Walk){.level = settings->level,
                                .filter = filter,
                                .visit = print_case,
                                .context = &listing},
                        error))
            return EXIT_BAD_INPUT;
    }
    // Describing every kernel is slow, and a suite may need its tools for that.
    g_autoptr(GError) unread = NULL;
    if (!check_parameter_names("--set", settings->parameters, suites, &unread))
        say("Unless only a kernel reads it, this is a mistake: %s", unread->message);
    if (listing.skipped && !options->skipped)
        say("%s skipped; --skipped lists them.", text_count(listing.skipped, "more case"));
    return EXIT_PASSED;
}

const Command LIST_COMMAND = {
    "list",
    "SUITE...",
    "Print the cases, one a line. Each line is a --filter for its case.",
    TEXTS("device", "arch", "level", "filter", "shapes", "set", "skipped"),
    "  perfsweep list suites/gemm.lua --level quick\n"
    "  perfsweep list suites/gemm.lua --arch gfx942 --filter 'k>=4096'\n",
    1,
    G_MAXUINT,
    list,
};
