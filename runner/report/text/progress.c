#include "report/text/progress.h"

#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

static const double REDRAW_S = 0.1, FIRST_LINE_S = 1, NEXT_LINE_S = 10;

struct Progress {
    const char *doing;
    guint done, total;
    double start_s, next_s;
    bool on_terminal, drawn;
};

Progress *progress_new(const char *doing, guint total, bool quiet) {
    Progress progress = {doing, 0, total, seconds_now(),
                         .on_terminal =
                             isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0};
    progress.next_s =
        quiet ? INFINITY : progress.start_s + (progress.on_terminal ? REDRAW_S : FIRST_LINE_S);
    return g_memdup2(&progress, sizeof progress);
}

static const char *time_left(const Progress *progress, double spent_s) {
    double left_s = spent_s / progress->done * (progress->total - progress->done);
    return progress->done ? intern_printf(", about %s left", text_span(left_s)) : "";
}

void progress_set(Progress *progress, guint done, guint total) {
    double now = seconds_now();
    progress->done = done;
    progress->total = total;
    if (now < progress->next_s || done >= total)
        return;
    progress->next_s = now + (progress->on_terminal ? REDRAW_S : NEXT_LINE_S);
    progress->drawn = progress->on_terminal;
    // The cursor goes back to the start, so that any other message writes over the line.
    fprintf(stderr, "%s: %u of %u%s%s", progress->doing, done, total,
            time_left(progress, now - progress->start_s),
            progress->on_terminal ? "\033[K\r" : "\n");
}

void progress_step(Progress *progress) {
    static GMutex lock;
    HOLD(&lock);
    progress_set(progress, progress->done + 1, progress->total);
}

void progress_free(Progress *progress) {
    if (progress->drawn)
        fputs("\033[K", stderr);
    g_free(progress);
}
