#include "report/site/site.h"

#include "base/files.h"
#include "base/text.h"
#include "report/page/page.h"
#include "report/site/change_table.h"
#include "report/site/trend_pages.h"
#include "report/wording.h"
#include "store/csv.h"

static const char MARK[] = ".perfsweep-site";

static int latest_first(const void *a, const void *b) {
    const TrendChange *x = *(TrendChange *const *)a, *y = *(TrendChange *const *)b;
    int order = strcmp(y->last->date, x->last->date);
    order = order ? order : g_strcmp0(y->before->commit, x->before->commit);
    order = order ? order : g_strcmp0(y->last->commit, x->last->commit);
    return order ? order
                 : (x->shift.change < y->shift.change) - (x->shift.change > y->shift.change);
}

static void add_changes_by_range(GString *page, GPtrArray *changes) {
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    guint shown = MIN(changes->len, MOST_TABLE_ROWS);
    markup(page,
           "<h2>Changes, latest first</h2>\n<p>%s <a href=\"changes.csv\">changes.csv</a> has them "
           "all.</p>\n",
           changes->len ? "" : "None was found. " WHEN_A_CHANGE_SHOWS);
    for (guint i = 0; i < shown; i++) {
        TrendChange *change = changes->pdata[i],
                    *next = i + 1 < shown ? changes->pdata[i + 1] : NULL;
        g_ptr_array_add(group, change);
        if (next && commit_range(next) == commit_range(change) && days_of(next) == days_of(change))
            continue;
        markup(page, "<h3>%s <code>%s</code> <small>%s</small></h3>\n", days_of(change),
               commit_range(change), text_count(group->len, "case"));
        add_change_table(page, group, "");
        g_ptr_array_set_size(group, 0);
    }
}

static GString *changes_csv(GPtrArray *changes) {
    GString *text = g_string_new(
        "case,date,commit,change_pct,suite,device,kind,previous_commit,since,accepted_reason\n");
    FOR_EACH (TrendChange, change, changes) {
        const Timeline *timeline = change->trend->timeline;
        const char *cells[] = {timeline->name,
                               change->last->date,
                               change->last->commit,
                               intern_printf("%.4g", 100 * change->shift.change),
                               timeline->suite,
                               timeline->device,
                               change->shift.is_creep ? "creep" : "step",
                               change->before->commit,
                               change->before->date,
                               change->reason};
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
            csv_append_cell(text, cells[i]);
        csv_end_row(text);
    }
    return text;
}

// From the changes alone, so that one odd night does not show as a trend.
static double net_change(const Trend *trend) {
    double factor = 1;
    FOR_EACH (TrendChange, change, trend->changes)
        factor *= 1 + change->shift.change;
    return factor - 1;
}

// Writes the page of one suite on one device, and adds its row to the overview.
static bool add_group(GString *overview, Trend *const *trends, guint count, const char *folder,
                      GError **error) {
    const Timeline *first = trends[0]->timeline;
    const char *name =
                   intern_printf("cases/suite-%.16s.html",
                                 digest_text(intern_printf("%s\n%s", first->suite, first->device))),
               *latest = "";
    GString *page = page_open(first->suite, "../");
    markup(
        page,
        "<header><p><a href=\"../index.html\">perfsweep history</a> · %s</p><h1>%s</h1></header>\n",
        first->device, first->suite);
    table_open(page, NULL, HEADERS("Case", "Last run", "Status", " Time", " Changes", " In all"));
    guint changes = 0;
    double logs = 0;
    for (guint i = 0; i < count; i++) {
        const Trend *trend = trends[i];
        const Point *last =
            &g_array_index(trend->timeline->points, Point, trend->timeline->points->len - 1);
        markup(page, "<tr><td><a href=\"../%s\"><code>%s</code></a></td><td>%s</td><td>%s</td>",
               trend_page_path(trend), trend->timeline->name, intern_printf("%.10s", last->date),
               STATUS_NAMES[last->status]);
        number_cell(page, last->ns, text_duration(last->ns));
        number_cell(page, trend->changes->len, intern_printf("%u", trend->changes->len));
        number_cell(page, net_change(trend), words_change(100 * net_change(trend)));
        g_string_append(page, "</tr>\n");
        changes += trend->changes->len;
        logs += log1p(net_change(trend));
        latest = strcmp(last->date, latest) > 0 ? last->date : latest;
    }
    table_close(page, 0, NULL);
    markup(overview, "<tr><td><a href=\"%s\">%s</a></td><td>%s</td><td>%s</td>", name, first->suite,
           first->device, intern_printf("%.10s", latest));
    number_cell(overview, count, intern_printf("%u", count));
    number_cell(overview, changes, intern_printf("%u", changes));
    number_cell(overview, logs / count, words_change(100 * expm1(logs / count)));
    g_string_append(overview, "</tr>\n");
    return file_save(folder, name, page_close(page, "../"), error);
}

static bool claim_folder(const char *folder, GError **error) {
    static const char *const OURS[] = {"index.html", "changes.csv", "style.css",
                                       "page.js",    "cases",       NULL};
    for (const char *const *name = OURS; *name && !path_exists(path_join(folder, MARK)); name++)
        if (path_exists(path_join(folder, *name)))
            return fail(error,
                        "--out %s has a %s that perfsweep did not write; name another folder",
                        folder, *name);
    folder_remove_matching(path_join(folder, "cases"), "(suite-)?[0-9a-f]{16}\\.html");
    return folder_make(folder, error) && file_write(path_join(folder, MARK), "", -1, error) &&
           folder_make(path_join(folder, "cases"), error) && page_write_assets(folder, error);
}

int write_site(GPtrArray *trends, const char *folder, GError **error) {
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    guint slower = 0;
    FOR_EACH (Trend, trend, trends)
        g_ptr_array_extend(changes, trend->changes, NULL, NULL);
    FOR_EACH (TrendChange, change, changes)
        slower += change->shift.change > 0 && !change->reason;
    g_ptr_array_sort(changes, latest_first);
    if (!claim_folder(folder, error) || !write_trend_pages(trends, folder, error))
        return -1;
    g_autoptr(GString) page = page_open("perfsweep history", "");
    markup(page, "<header class=\"%s\"><p>perfsweep history</p><h1>%s in %s%s.</h1></header>\n",
           slower ? "failed" : "passed", text_count(changes->len, "change"),
           text_count(trends->len, "case"),
           slower ? intern_printf(", with %s that no one accepted", text_count(slower, "slowdown"))
                  : "");
    table_open(page, "Suites",
               HEADERS("Suite", "Device", "Last run", " Cases", " Changes", " Geometric mean"));
    Trend *const *all = (Trend *const *)trends->pdata;
    for (guint start = 0, end = 1; start < trends->len; end++) {
        if (end < trends->len && all[end]->timeline->suite == all[start]->timeline->suite &&
            all[end]->timeline->device == all[start]->timeline->device)
            continue;
        if (!add_group(page, all + start, end - start, folder, error))
            return -1;
        start = end;
    }
    table_close(page, 0, NULL);
    add_changes_by_range(page, changes);
    bool saved = file_save(folder, "changes.csv", changes_csv(changes), error) &&
                 file_save(folder, "index.html", page_close(g_steal_pointer(&page), ""), error);
    return saved ? (int)changes->len : -1;
}
