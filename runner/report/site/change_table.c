#include "report/site/change_table.h"

#include "report/page/page.h"
#include "report/wording.h"

const char *trend_page_path(const Trend *trend) {
    const Timeline *timeline = trend->timeline;
    return intern_printf("cases/%.16s.html",
                         digest_text(intern_printf("%s\n%s\n%s", timeline->suite, timeline->device,
                                                   timeline->name)));
}

const char *commit_range(const TrendChange *change) {
    const char *from = change->before->commit, *to = change->last->commit;
    return to && from != to ? intern_printf("%.12s..%.12s", from ? from : "", to)
           : to             ? intern_printf("%.12s, unchanged", to)
                            : "";
}

const char *days_of(const TrendChange *change) {
    return change->shift.is_creep
               ? intern_printf("%.10s to %.10s", change->first->date, change->last->date)
               : intern_printf("%.10s", change->first->date);
}

void add_change_table(GString *page, GPtrArray *changes, const char *root) {
    table_open(page, NULL,
               HEADERS("Case", "Suite", "When", " Change", "Kind", "Commits", "Accepted"));
    for (guint i = 0; i < MIN(changes->len, MOST_TABLE_ROWS); i++) {
        const TrendChange *change = changes->pdata[i];
        const Timeline *timeline = change->trend->timeline;
        markup(page, "<tr><td><a href=\"%s%s\"><code>%s</code></a></td><td>%s</td><td>%s</td>",
               root, trend_page_path(change->trend), timeline->name, timeline->suite,
               days_of(change));
        number_cell(page, change->shift.change, words_change(100 * change->shift.change));
        markup(
            page,
            "<td><span class=\"tag %s\">%s</span></td><td><code>%s</code></td><td>%s</td></tr>\n",
            change->shift.change > 0 ? "regressed" : "improved",
            change->shift.is_creep ? "creep" : "step", commit_range(change), change->reason);
    }
    table_close(page, changes->len, intern_printf("%schanges.csv", root));
}
