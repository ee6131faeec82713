#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "history/adding.h"
#include "report/site/site.h"

#include <stdio.h>

static bool add(const char *db, const char *const *paths, GError **error) {
    g_autoptr(History) history = history_open(db, true, error);
    Additions additions = {0};
    for (; history && *paths && !*error; paths++)
        history_add_path(history, *paths, &additions, error);
    if (!*error && !additions.added && !additions.known)
        fail(error, "there is nothing to add; name the folder of a finished run, or a result file");
    if (*error || !history_commit(history, error))
        return false;
    printf("Added %s to %s%s.\n", text_count(additions.added, "run"), db,
           additions.known ? intern_printf(", which had %u of them already", additions.known) : "");
    return true;
}

static bool report(const char *db, const char *out, GError **error) {
    g_autoptr(History) history = history_open(db, false, error);
    g_autoptr(GPtrArray) timelines = history ? history_timelines(history, error) : NULL;
    if (!timelines)
        return false;
    g_clear_pointer(&history, history_close);
    g_autoptr(GPtrArray) trends = g_ptr_array_new_with_free_func((GDestroyNotify)trend_free);
    FOR_EACH (Timeline, timeline, timelines)
        if (timeline->points->len)
            g_ptr_array_add(trends, trend_new(timeline));
    int changes = write_site(trends, out, error);
    if (changes >= 0)
        printf("%s in %s.%s\nSite: %s\n", text_count(changes, "change"),
               text_count(trends->len, "case"), changes ? "" : " " WHEN_A_CHANGE_SHOWS,
               path_join(out, "index.html"));
    return changes >= 0;
}

static ExitCode history(const Options *options, GError **error) {
    const char *db = options->db ? options->db : "perf-history.db", *out = options->settings.out,
               *action = options->operands[0];
    if (g_str_equal(action, "add") && options->operand_count > 1 && !out)
        add(db, options->operands + 1, error);
    else if (g_str_equal(action, "report") && options->operand_count == 1)
        report(db, out ? out : "perf-history", error);
    else
        fail(error, "usage: perfsweep history add RUN... [--db FILE], or perfsweep history report "
                    "[--db FILE] [--out DIR]");
    return *error ? EXIT_BAD_INPUT : EXIT_PASSED;
}

const Command HISTORY_COMMAND = {
    "history",
    "add RUN... | report",
    "Keep runs in a database, and write its site of trends and changes.",
    TEXTS("db", "out"),
    "  perfsweep history add perf-runs/* --db perf-history.db\n"
    "  perfsweep history report --db perf-history.db --out site\n",
    1,
    G_MAXUINT,
    history,
};
