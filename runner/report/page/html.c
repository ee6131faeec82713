// report.html: one file, which opens on the verdict and the worst regressions.
#include "base/files.h"
#include "base/text.h"
#include "judge/problem.h"
#include "report/groups.h"
#include "report/page/details.h"
#include "report/page/page.h"
#include "report/reports.h"
#include "report/wording.h"
#include "store/own_files.h"

static const char ASSETS[] = "report-files/";

static const char *novelty(const Summary *summary, const Comparison *comparison) {
    if (!summary->known || comparison->verdict != VERDICT_REGRESSED ||
        !g_hash_table_contains(summary->results, comparison))
        return NULL;
    const char *since = g_hash_table_lookup(summary->known, comparison);
    return since ? intern_printf("known since %.10s", since) : "new";
}

static void add_comparisons(GString *page, const Summary *summary, const Details *details,
                            const char *title, GPtrArray *rows) {
    if (!rows->len)
        return;
    table_open(page, title,
               HEADERS("Case", "Verdict", " Before", " After", " Change", " Efficiency", "Cause"));
    for (guint i = 0; i < MIN(rows->len, MOST_TABLE_ROWS); i++) {
        const Comparison *each = rows->pdata[i];
        const char *verdict = VERDICT_NAMES[each->verdict];
        markup(page,
               "<tr><td><code>%s</code></td><td><span class=\"tag %s\">%s</span> "
               "<small>%s</small></td>",
               words_case(summary->run, &each->key), verdict, verdict, novelty(summary, each));
        number_cell(page, each->base.ns, text_duration(each->base.ns));
        number_cell(page, each->new_ns, text_duration(each->new_ns));
        markup(page, "<td class=\"number\" data-value=\"%s\"><b>%s</b> <small>%s</small></td>",
               intern_printf("%g", each->change_pct), words_change(each->change_pct),
               words_interval(each));
        number_cell(page, each->new_efficiency_pct, words_efficiencies(each));
        markup(page,
               details_has(details, each) ? "<td>%s <a href=\"#%s\">why</a></td></tr>\n"
                                          : "<td>%s</td></tr>\n",
               words_cause(each), case_anchor("why", &each->key));
    }
    table_close(page, rows->len,
                rows == summary->run->problems ? "problems.csv" : "comparison.csv");
}

static void add_troubles(GString *page, const Summary *summary) {
    if (!summary->troubles->len)
        return;
    table_open(page, "Needs a look", HEADERS("Case", "What", "Why"));
    for (guint i = 0; i < MIN(summary->troubles->len, MOST_TABLE_ROWS); i++) {
        const Trouble *trouble = summary->troubles->pdata[i];
        markup(page,
               "<tr><td><code>%s</code></td><td><span class=\"tag broken\">%s</span></td><td>%s",
               words_case(summary->run, &trouble->key), trouble->label, trouble->note);
        if (trouble->log)
            markup(page, " <a href=\"./%s\">log</a>", trouble->log);
        g_string_append(page, "</td></tr>\n");
    }
    table_close(page, summary->troubles->len, "comparison.csv");
}

static void add_groups(GString *page, const Run *run) {
    g_autoptr(GPtrArray) groups = axis_groups(run);
    if (!groups->len)
        return;
    table_open(page, "Where: the change by each value",
               HEADERS("Value", "Suite", " Cases", " Regressed", " Geometric mean"));
    FOR_EACH (AxisGroup, group, groups) {
        markup(page, "<tr><td><code>%s=%s</code></td><td>%s</td>", group->name,
               *group->value ? group->value : "\"\"", group->suite);
        number_cell(page, group->cases, intern_printf("%u", group->cases));
        number_cell(page, group->regressed, intern_printf("%u", group->regressed));
        number_cell(page, group->logs / group->cases,
                    words_change(100 * expm1(group->logs / group->cases)));
        g_string_append(page, "</tr>\n");
    }
    table_close(page, 0, NULL);
}

static void add_winners(GString *page, const Run *run) {
    guint count = 0;
    table_open(page, "The best config of each problem",
               HEADERS("Problem", "Config", " Time", " Efficiency"));
    FOR_EACH (Result, result, run->results) {
        if (!result->is_best || !result_is_timed(result) || ++count > MOST_TABLE_ROWS)
            continue;
        markup(page, "<tr><td><code>%s</code></td><td><code>%s</code></td>",
               words_case(run, &(CaseKey){result->key.suite, result->key.problem}),
               result->key.config);
        number_cell(page, result->time.ns, text_duration(result->time.ns));
        number_cell(page, result->efficiency_pct, words_percent(result->efficiency_pct));
        g_string_append(page, "</tr>\n");
    }
    table_close(page, count, "tuning.csv");
}

static void add_yardsticks(GString *page, const Summary *summary) {
    if (!summary->yardsticks->len)
        return;
    table_open(page, "Against the yardstick",
               HEADERS("Problem, with its best config", " Time", " The yardstick's time",
                       " Relative speed", "Yardstick"));
    for (guint i = 0; i < MIN(summary->yardsticks->len, MOST_TABLE_ROWS); i++) {
        const Result *best = summary->yardsticks->pdata[i];
        markup(page, "<tr><td><code>%s</code></td>", words_case(summary->run, &best->key));
        number_cell(page, best->time.ns, text_duration(best->time.ns));
        number_cell(page, best->time.ns * best->yardstick_ratio,
                    text_duration(best->time.ns * best->yardstick_ratio));
        number_cell(page, best->yardstick_ratio, words_number(best->yardstick_ratio));
        markup(page, "<td>%s</td></tr>\n", best->yardstick);
    }
    table_close(page, summary->yardsticks->len, "results.csv");
}

static void add_plots(GString *page, GPtrArray *captions, GPtrArray *figures,
                      const GError *undrawn) {
    if (!captions->len)
        return;
    markup(page, undrawn ? "<section>\n<h2>Plots</h2>\n<p>%s</p>\n" : "<section>\n<h2>Plots</h2>\n",
           undrawn ? undrawn->message : NULL);
    for (guint i = 0; figures && i < captions->len; i++) {
        markup(page, "<figure><figcaption>%s</figcaption><div class=\"scroll\">",
               captions->pdata[i]);
        g_string_append(g_string_append(page, figures->pdata[i]), "</div></figure>\n");
    }
    g_string_append(page, "</section>\n");
}

static void add_results(GString *page, const Run *run) {
    g_autoptr(GHashTable) comparisons = rows_by_case(run->comparisons);
    table_open(page, "All cases",
               HEADERS("Case", "Status", "Verdict", " Time", " Change", " TFLOP/s", " GB/s",
                       " Efficiency", "Note"));
    for (guint i = 0; i < MIN(run->results->len, MOST_TABLE_ROWS); i++) {
        const Result *result = run->results->pdata[i];
        const Comparison *comparison = g_hash_table_lookup(comparisons, result);
        double change_pct = comparison ? comparison->change_pct : NAN;
        const char *anchor = case_anchor("case", &result->key);
        markup(page,
               "<tr id=\"%s\"><td><a href=\"#%s\"><code>%s</code></a></td><td>%s</td><td>%s</td>",
               anchor, anchor, words_case(run, &result->key), STATUS_NAMES[result->status],
               comparison ? VERDICT_NAMES[comparison->verdict] : NULL);
        number_cell(page, result->time.ns, text_duration(result->time.ns));
        number_cell(page, change_pct,
                    comparison && comparison->method == METHOD_IDENTICAL && !comparison->cause
                        ? "identical"
                        : words_change(change_pct));
        number_cell(page, result->tflops, words_number(result->tflops));
        number_cell(page, result->gbytes_per_s, words_number(result->gbytes_per_s));
        number_cell(page, result->efficiency_pct,
                    result->roof
                        ? intern_printf("%s of %s %s", words_percent(result->efficiency_pct),
                                        result->peaks, result->roof)
                        : NULL);
        markup(page, "<td>%s</td></tr>\n",
               result->note || !comparison ? result->note : comparison->note);
    }
    table_close(page, run->results->len, "results.csv");
}

static void add_fact(GString *page, const char *name, const char *value) {
    if (value && *value)
        markup(page, "<dt>%s</dt><dd>%s</dd>\n", name, value);
}

static void add_facts(GString *page, const Run *run) {
    g_string_append(page, "<section>\n<h2>About this run</h2>\n<dl>\n");
    add_fact(page, "Command", run->command);
    add_fact(page, "Level", LEVEL_NAMES[run->level]);
    FOR_EACH (SuiteInfo, suite, run->suites) {
        add_fact(page, "Suite", suite->file);
        add_fact(page, "Commit", suite->commit);
        add_fact(page, "Toolchain's commit", suite->toolchain_commit);
    }
    FOR_EACH (Environment, environment, run->environments) {
        add_fact(page, "Device",
                 intern_printf("%s, through %s", environment->model, environment->kind));
        add_fact(page, "Driver", environment->driver);
        add_fact(page, "Runtime", environment->runtime);
        add_fact(page, "Compiler", environment->compiler);
        add_fact(page, "Timing mode", run->job == JOB_TIME ? environment->timing_mode : NULL);
    }
    add_fact(page, "Timer's cost, taken off", text_duration(run->timer_overhead_ns));
    add_fact(page, "Timer's resolution", text_duration(run->timer_resolution_ns));
    add_fact(page, "Wall time", text_duration(run->total_s * 1e9));
    g_string_append(page, "</dl>\n</section>\n");
}

static GString *open_with_head(const Summary *summary, const char *assets) {
    static const char *const MOODS[] = {
        [EXIT_PASSED] = "passed", [EXIT_REGRESSED] = "failed", [EXIT_CANNOT_SAY] = "unsure"};
    const Run *run = summary->run;
    const Environment *environment = run_first_environment(run);
    g_autoptr(GString) names = g_string_new(NULL);
    FOR_EACH (SuiteInfo, suite, run->suites)
        g_string_append_printf(names, "%s%s", suite_index ? ", " : "", suite->name);
    GString *page = page_open(intern_printf("%s: %s", names->str, summary->headline), assets);
    markup(page, "<header class=\"%s\">\n<p>perfsweep · %s · %s · %s</p>\n<h1>%s</h1>\n<ul>\n",
           MOODS[summary->gate.exit_code], names->str, environment ? environment->model : NULL,
           run->created, summary->headline);
    FOR_EACH (const char, note, summary->notes)
        markup(page, "<li>%s</li>\n", note);
    return g_string_append(page, "</ul>\n</header>\n");
}

// Each figure becomes a file, and its markup a reference to that.
static bool split_off(const char *folder, GPtrArray *figures, GError **error) {
    if (!has_own_split_files(folder))
        return fail(error,
                    "--split would replace %s, which perfsweep did not write; move that away",
                    path_join(folder, ASSETS));
    if (!page_write_assets(path_join(folder, ASSETS), error))
        return false;
    for (guint i = 0; figures && i < figures->len; i++) {
        g_autofree char *svg = figures->pdata[i];
        const char *name = intern_printf("%splot-%u.svg", ASSETS, i + 1);
        figures->pdata[i] = g_strdup_printf("<img src=\"%s\" alt=\"A plot\">", name);
        if (!file_write(path_join(folder, name), svg, -1, error))
            return false;
    }
    return true;
}

GString *report_html(const Summary *summary, bool split, GError **error) {
    const Run *run = summary->run;
    g_autoptr(Gnuplot) gnuplot = gnuplot_new();
    g_autoptr(GPtrArray) captions = add_figures(gnuplot, summary);
    g_autoptr(Details) details = details_new(summary, gnuplot);
    g_autoptr(GError) undrawn = NULL;
    g_autoptr(GPtrArray) figures = gnuplot_draw(gnuplot, &undrawn);
    if (split && !split_off(run->folder, figures, error))
        return NULL;
    GString *page = open_with_head(summary, split ? ASSETS : NULL);
    add_comparisons(page, summary, details, "Regressions, worst first", summary->regressions);
    add_troubles(page, summary);
    if (run->tunes)
        add_winners(page, run);
    details_add(details, page, figures);
    add_groups(page, run);
    add_comparisons(page, summary, details, "Improvements", summary->improvements);
    add_plots(page, captions, figures, undrawn);
    if (run->problems->len < run->comparisons->len && run->job != JOB_BUILD)
        add_comparisons(page, summary, details, "Problems, best config against best config",
                        run->problems);
    add_yardsticks(page, summary);
    add_results(page, run);
    add_facts(page, run);
    return page_close(page, split ? ASSETS : NULL);
}
