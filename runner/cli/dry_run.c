// --dry-run: a table of what each level would take.
#include "base/text.h"
#include "cli/sweeping.h"
#include "plan/forecast.h"

#include <stdio.h>

ExitCode forecast_levels(Settings settings, GError **error) {
    g_autofree char *scratch = g_dir_make_tmp("perfsweep-XXXXXX", error);
    double one_build_s = NAN;
    bool guessed = false;
    settings.dry_run = true;
    settings.resume = false;
    settings.out = scratch;
    for (settings.level = 0; scratch && settings.level < LEVEL_COUNT; settings.level++) {
        settings.quiet = settings.level > 0;
        g_autoptr(Session) session = session_open(&settings, error);
        if (!session)
            break;
        Forecast forecast = forecast_session(session, &one_build_s);
        guessed |= !forecast.from_baseline;
        if (!settings.level)
            printf("%-10s %9s %8s %8s %9s %10s %10s %10s\n", "level", "cases", "skipped", "builds",
                   "uncached", "building", "measuring", "about");
        printf("%-10s %9u %8u %8u %9u %10s %10s %10s\n", LEVEL_NAMES[settings.level],
               forecast.cases, forecast.skipped, forecast.builds, forecast.uncached_builds,
               text_span(forecast.build_s), text_span(forecast.measure_s),
               text_span(forecast.total_s));
    }
    if (scratch)
        path_remove(scratch);
    if (guessed && !*error)
        printf("Where the baseline has no time for a case, its time is guessed from its FLOPs and "
               "bytes.\n");
    return *error ? EXIT_BAD_INPUT : EXIT_PASSED;
}
