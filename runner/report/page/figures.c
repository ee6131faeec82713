#include "report/page/figures.h"

#include "report/page/config_figures.h"
#include "report/wording.h"

enum { MOST_CHANGES = 30, MOST_POINTS = 2000 };

static int by_importance(const void *a, const void *b) {
    const Comparison *x = *(const Comparison *const *)a, *y = *(const Comparison *const *)b;
    if ((x->verdict == VERDICT_UNCHANGED) != (y->verdict == VERDICT_UNCHANGED))
        return x->verdict == VERDICT_UNCHANGED ? 1 : -1;
    return (fabs(x->change_pct) < fabs(y->change_pct)) -
           (fabs(x->change_pct) > fabs(y->change_pct));
}

static int by_change(const void *a, const void *b) {
    double first = (*(const Comparison *const *)a)->change_pct,
           second = (*(const Comparison *const *)b)->change_pct;
    return (first > second) - (first < second);
}

static const char *add_changes(Gnuplot *gnuplot, const Run *run) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    FOR_EACH (Comparison, each, run->comparisons)
        if ((each->change_high_pct > each->change_low_pct || run->imported) &&
            isfinite(each->change_high_pct))
            g_ptr_array_add(rows, each);
    guint measured = rows->len;
    if (!measured)
        return NULL;
    g_ptr_array_sort(rows, by_importance);
    g_ptr_array_set_size(rows, (gint)MIN(measured, MOST_CHANGES));
    g_ptr_array_sort(rows, by_change);

    GString *script = gnuplot_figure(gnuplot, FIGURE_WIDTH, 100 + 20 * (int)rows->len);
    double least = -1, most = 1, label_share = 0;
    g_string_append(script, "$changes << END\n");
    FOR_EACH (Comparison, each, rows) {
        least = fmin(least, each->change_low_pct);
        most = fmax(most, each->change_high_pct);
        g_string_append_printf(script, "%u %g %g %g %s %s\n", each_index, each->change_pct,
                               each->change_low_pct, each->change_high_pct,
                               VERDICT_NAMES[each->verdict],
                               gnuplot_label(gnuplot, words_case(run, &each->key), &label_share));
    }
    g_string_append_printf(script, "END\nlabel_share = %g\nrows = %u\nleast = %g\nmost = %g\n%s",
                           label_share, rows->len, least, most,
                           resource_text("reports/changes.gp"));
    const char *caption = "Change of time, with its interval, for each case whose code differs.";
    return measured > rows->len
               ? intern_printf("%s The %u largest of %u are shown.", caption, rows->len, measured)
               : caption;
}

// Each case shows the roof above it, since types and working sets have different ones.
static const char *add_roofline(Gnuplot *gnuplot, const Run *run) {
    g_autoptr(GString) points = g_string_new(NULL);
    guint stride = 1 + run->results->len / MOST_POINTS;
    double least = INFINITY, most = 0;
    FOR_EACH (Result, result, run->results) {
        double intensity = 1e3 * result->tflops / result->gbytes_per_s;
        if (result_index % stride ||
            !(intensity > 0 && isfinite(intensity) && result->efficiency_pct > 0))
            continue;
        least = fmin(least, intensity);
        most = fmax(most, intensity);
        g_string_append_printf(points, "%g %g %g %s\n", intensity, result->tflops,
                               100 * result->tflops / result->efficiency_pct,
                               result->roof == intern("compute") ? "compute" : "memory");
    }
    if (!points->len)
        return NULL;
    g_string_append_printf(gnuplot_figure(gnuplot, FIGURE_WIDTH, 380),
                           "$cases << END\n%sEND\nleast = %g\nmost = %g\n%s", points->str, least,
                           most, resource_text("reports/roofline.gp"));
    return "Roofline: what each case reached, under the roof that binds it.";
}

static const char *add_times(Gnuplot *gnuplot, const Run *run) {
    g_autoptr(GString) bars = g_string_new(NULL);
    int count = 0;
    double label_share = 0;
    FOR_EACH (Result, result, run->results)
        if (result_is_timed(result) && count < MOST_CHANGES)
            g_string_append_printf(
                bars, "%d %g %s\n", count++, result->time.ns / 1e3,
                gnuplot_label(gnuplot, words_case(run, &result->key), &label_share));
    if (!count)
        return NULL;
    g_string_append_printf(gnuplot_figure(gnuplot, FIGURE_WIDTH, 80 + 20 * count),
                           "$times << END\n%sEND\nlabel_share = %g\nrows = %d\n%s", bars->str,
                           label_share, count, resource_text("reports/times.gp"));
    return count == MOST_CHANGES ? "Time of the first cases." : "Time of each case.";
}

GPtrArray *add_figures(Gnuplot *gnuplot, const Summary *summary) {
    GPtrArray *captions = g_ptr_array_new();
    const char *changes = add_changes(gnuplot, summary->run),
               *roofline = add_roofline(gnuplot, summary->run);
    const char *added[] = {changes, roofline ? roofline : add_times(gnuplot, summary->run)};
    for (size_t i = 0; i < G_N_ELEMENTS(added); i++)
        if (added[i])
            g_ptr_array_add(captions, (char *)added[i]);
    add_config_figures(gnuplot, summary->run, captions);
    return captions;
}
