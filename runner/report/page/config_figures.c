#include "report/page/config_figures.h"

enum { MOST_SUITES = 4, MOST_SERIES = 8, MOST_COLUMNS = 16, MOST_ROWS = 24, MOST_POINTS = 1500 };

// From 1, in the order in which they come; zero once there are too many.
static guint number_of(GPtrArray *known, const char *text, guint most) {
    guint index;
    if (g_ptr_array_find(known, text, &index))
        return index + 1;
    if (known->len == most)
        return 0;
    g_ptr_array_add(known, (char *)text);
    return known->len;
}

static const char *add_throughput(Gnuplot *gnuplot, const char *suite, GPtrArray *results) {
    g_autoptr(GPtrArray) configs = g_ptr_array_new();
    g_autoptr(GString) points = g_string_new(NULL);
    bool by_flops = false;
    FOR_EACH (Result, result, results)
        by_flops |= result->tflops > 0 && result->roof != intern("memory");
    double least = INFINITY, most = 0;
    FOR_EACH (Result, result, results) {
        double rate = by_flops ? result->tflops : result->gbytes_per_s,
               work = rate * result->time.ns * (by_flops ? 1e3 : 1);
        guint config = rate > 0 && result_index < MOST_POINTS
                           ? number_of(configs, result->key.config, MOST_SERIES)
                           : 0;
        if (!config)
            continue;
        g_string_append_printf(points, "%g %g %u\n", work, rate, config);
        least = fmin(least, work);
        most = fmax(most, work);
    }
    if (!(most > 1.01 * least))
        return NULL;
    GString *script = gnuplot_figure(gnuplot, FIGURE_WIDTH, 360);
    g_string_append_printf(script,
                           "$rates << END\n%sEND\nset xrange [%g : %g]\nconfigs = %u\nwork = "
                           "'%s'\nrate = '%s'\nnames = '",
                           points->str, least / 1.5, most * 1.5, configs->len,
                           by_flops ? "FLOPs of the problem" : "bytes of the problem",
                           by_flops ? "TFLOP/s" : "GB/s");
    FOR_EACH (const char, config, configs)
        g_string_append_printf(script, " %s",
                               gnuplot_text(gnuplot, *config ? config : "all cases", 48));
    g_string_append_printf(script, "'\n%s", resource_text("reports/throughput.gp"));
    return intern_printf("%s: throughput against size, for up to %d configs.", suite, MOST_SERIES);
}

static const char *add_heat_map(Gnuplot *gnuplot, const char *suite, GPtrArray *results) {
    g_autoptr(GPtrArray) problems = rows_in_problems(results);
    g_autoptr(GPtrArray) configs = g_ptr_array_new();
    g_autoptr(GString) cells = g_string_new(NULL);
    g_autoptr(GString) tics = g_string_new(NULL);
    if (problems->len == results->len)
        return NULL;
    guint rows = MIN(problems->len, MOST_ROWS);
    double label_share = 0;
    for (guint row = 0; row < rows; row++) {
        GPtrArray *cases = problems->pdata[(gsize)row * problems->len / rows];
        double best = INFINITY;
        FOR_EACH (Result, result, cases)
            best = fmin(best, result->time.ns);
        FOR_EACH (Result, result, cases)
            if (number_of(configs, result->key.config, MOST_COLUMNS))
                g_string_append_printf(cells, "%u %u %g\n",
                                       number_of(configs, result->key.config, MOST_COLUMNS), row,
                                       100 * best / result->time.ns);
        g_string_append_printf(
            tics, "%s'%s' %u", row ? ", " : "",
            gnuplot_label(gnuplot, ((CaseKey *)cases->pdata[0])->problem, &label_share), row);
    }
    g_string_append_printf(gnuplot_figure(gnuplot, FIGURE_WIDTH, 50 + 20 * (int)rows),
                           "$cells << END\n%sEND\nset xtics 1\nset ytics (%s)\nlabel_share = "
                           "%g\nrows = %u\ncolumns = %u\n%s",
                           cells->str, tics->str, label_share, rows, configs->len,
                           resource_text("reports/heat.gp"));
    g_autoptr(GString) caption = g_string_new(NULL);
    g_string_printf(caption,
                    "%s: each config's speed as a percentage of its problem's best, for %u of %u "
                    "problems. The columns are",
                    suite, rows, problems->len);
    FOR_EACH (const char, config, configs)
        g_string_append_printf(caption, " (%u) %s", config_index + 1, config);
    return intern(caption->str);
}

void add_config_figures(Gnuplot *gnuplot, const Run *run, GPtrArray *captions) {
    FOR_EACH (SuiteInfo, suite, run->suites) {
        g_autoptr(GPtrArray) results = g_ptr_array_new();
        FOR_EACH (Result, result, run->results)
            if (suite_index < MOST_SUITES && result->key.suite == suite->name &&
                result_is_timed(result))
                g_ptr_array_add(results, result);
        const char *throughput =
                       results->len ? add_throughput(gnuplot, suite->name, results) : NULL,
                   *heat = results->len ? add_heat_map(gnuplot, suite->name, results) : NULL;
        if (throughput)
            g_ptr_array_add(captions, (char *)throughput);
        if (heat)
            g_ptr_array_add(captions, (char *)heat);
    }
}
