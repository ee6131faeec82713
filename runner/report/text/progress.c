#include "report/text/progress.h"

#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

static const double REDRAW_S = 0.1, FIRST_LINE_S = 1, NEXT_LINE_S = 10;

// Of the stage that is under way. A stage that ends soon prints nothing.
static struct {
    double start_s, next_s;
    bool on_terminal, is_drawn;
} line;

void print_progress(const Progress *progress) {
    if (line.start_s != progress->start_s) {
        line.start_s = progress->start_s;
        line.on_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
        line.next_s = line.start_s + (line.on_terminal ? REDRAW_S : FIRST_LINE_S);
        line.is_drawn = false;
    }
    if (progress->has_ended && line.is_drawn)
        fputs("\033[K", stderr);
    double now_s = seconds_now();
    if (progress->has_ended || now_s < line.next_s || progress->done >= progress->total)
        return;
    line.next_s = now_s + (line.on_terminal ? REDRAW_S : NEXT_LINE_S);
    line.is_drawn = line.on_terminal;
    double left_s = progress_left_s(progress);
    // The cursor goes back to the start, so that any other message writes over the line.
    fprintf(stderr, "%s: %u of %u%s%s", progress->doing, progress->done, progress->total,
            isnan(left_s) ? "" : intern_printf(", about %s left", text_span(left_s)),
            line.on_terminal ? "\033[K\r" : "\n");
}
