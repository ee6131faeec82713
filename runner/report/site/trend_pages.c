#include "report/site/trend_pages.h"

#include "base/files.h"
#include "base/text.h"
#include "report/page/gnuplot.h"
#include "report/page/page.h"
#include "report/site/change_table.h"

enum { BATCH = 500 };

static gint64 unix_time_of(GHashTable *known, const char *date) {
    if (!g_hash_table_contains(known, date)) {
        g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(date, NULL);
        g_hash_table_insert(
            known, (char *)date,
            g_memdup2(&(gint64){time ? g_date_time_to_unix(time) : 0}, sizeof(gint64)));
    }
    return *(gint64 *)g_hash_table_lookup(known, date);
}

static void add_plot(Gnuplot *gnuplot, const Trend *trend, GHashTable *dates) {
    static const char *const UNITS[] = {"nanoseconds", "microseconds", "milliseconds", "seconds"};
    int power = (int)CLAMP(floor(log10(trend->ns[0]) / 3), 0, 3);
    double unit = pow(1000, power), least = INFINITY, most = 0;
    GString *script = g_string_append(gnuplot_figure(gnuplot, 960, 340), "$nights << END\n");
    for (int i = 0; i < trend->count; i++) {
        double measured = trend->points[i]->ns / unit, level = trend->ns[i] / unit;
        char line[96];
        g_string_append_len(script, line,
                            g_snprintf(line, sizeof line, "%" G_GINT64_FORMAT " %.5g %.5g\n",
                                       unix_time_of(dates, trend->points[i]->date), measured,
                                       level));
        least = fmin(least, fmin(measured, level));
        most = fmax(most, fmax(measured, level));
    }
    g_string_append(script, "END\n$shifts << END\n0 NaN\n\n");
    FOR_EACH (TrendChange, change, trend->changes)
        g_string_append_printf(
            script, "%" G_GINT64_FORMAT " %.5g\n%" G_GINT64_FORMAT " %.5g\n\n",
            unix_time_of(dates, change->first->date), trend->ns[change->shift.first] / unit,
            unix_time_of(dates, change->last->date), trend->ns[change->shift.last] / unit);
    g_string_append_printf(script,
                           "END\nunit = '%s'\ncorrected = %d\nfirst = %" G_GINT64_FORMAT
                           ".0\nlast = %" G_GINT64_FORMAT ".0\nleast = %g\nmost = %g\n%s",
                           UNITS[power], trend->is_corrected,
                           unix_time_of(dates, trend->points[0]->date),
                           unix_time_of(dates, trend->points[trend->count - 1]->date), least * 0.98,
                           most * 1.02, resource_text("reports/trend.gp"));
}

static bool write_page(const Trend *trend, const char *figure, const char *folder, GError **error) {
    const Timeline *timeline = trend->timeline;
    GString *page = page_open(timeline->name, "../");
    markup(page,
           "<header><p><a href=\"../index.html\">perfsweep history</a> · %s · "
           "%s</p><h1>%s</h1><p>Timed in %s of %s, with %s.</p></header>\n",
           timeline->suite, timeline->device, timeline->name, intern_printf("%d", trend->count),
           text_count(timeline->points->len, "run"), text_count(trend->changes->len, "change"));
    g_string_append_printf(page, "<figure><div class=\"scroll\">%s</div></figure>\n", figure);
    if (trend->changes->len)
        add_change_table(page, trend->changes, "../");
    return file_save(folder, trend_page_path(trend), page_close(page, "../"), error);
}

typedef struct {
    Trend *const *trends;
    guint count;
    GError *error;
} Batch;

static void write_batch(void *data, void *folder) {
    Batch *batch = data;
    g_autoptr(Gnuplot) gnuplot = gnuplot_new();
    g_autoptr(GHashTable) dates = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < batch->count; i++)
        if (batch->trends[i]->count)
            add_plot(gnuplot, batch->trends[i], dates);
    g_autoptr(GError) undrawn = NULL;
    g_autoptr(GPtrArray) figures = gnuplot_draw(gnuplot, &undrawn);
    g_autoptr(GString) excuse = g_string_new(NULL);
    markup(excuse, "<p>%s</p>", undrawn ? undrawn->message : "It was never timed.");
    for (guint i = 0, drawn = 0; i < batch->count && !batch->error; i++)
        write_page(batch->trends[i],
                   figures && batch->trends[i]->count ? figures->pdata[drawn++] : excuse->str,
                   folder, &batch->error);
}

bool write_trend_pages(GPtrArray *trends, const char *folder, GError **error) {
    guint count = (trends->len + BATCH - 1) / BATCH;
    g_autofree Batch *batches = g_new(Batch, count);
    GThreadPool *pool =
        g_thread_pool_new(write_batch, (char *)folder, (gint)g_get_num_processors(), false, NULL);
    for (guint i = 0; i < count; i++) {
        batches[i] = (Batch){(Trend *const *)trends->pdata + (size_t)i * BATCH,
                             MIN(BATCH, trends->len - i * BATCH), NULL};
        g_thread_pool_push(pool, &batches[i], NULL);
    }
    g_thread_pool_free(pool, false, true);
    for (guint i = 0; i < count; i++) {
        if (batches[i].error && !*error)
            fail(error, "%s", batches[i].error->message);
        g_clear_error(&batches[i].error);
    }
    return !*error;
}
