#include "report/text/tuning.h"

#include "base/files.h"
#include "base/text.h"
#include "report/wording.h"
#include "stats/cover.h"
#include "store/csv.h"
#include "store/own_files.h"
#include "store/table.h"

#include <stdio.h>

enum { MOST_LINES = 20 };

static const Field TUNING_FIELDS[] = {
    FIELD_AS("time_ns", Result, time.ns, NUMBER),
    FIELD(Result, tflops, NUMBER),
    FIELD(Result, efficiency_pct, NUMBER),
    {0},
};
static const Table TUNING_TABLE = {"tuning.csv", TUNING_FIELDS, sizeof(Result), false};

// rocMLIR looks a row up by the whole of its arch and its test vector. A row cannot hold a tab or a
// newline.
static GString *format_tsv(const Run *run, GPtrArray *winners) {
    GString *text = g_string_new(NULL);
    FOR_EACH (Result, winner, winners) {
        g_autoptr(Values) config = values_parse(winner->key.config, NULL);
        const char *chosen = config->len == 1 ? values_at(config, 0)->text : NULL;
        chosen =
            chosen && winner->resolved_config && winner->kernel ? winner->resolved_config : chosen;
        if (!winner->test_vector || !chosen || strpbrk(chosen, "\t\r\n"))
            continue;
        const Environment *environment = run_environment(run, winner->environment);
        if (!text->len)
            g_string_append(text, "# arch\tnumCUs\ttestVector\tperfConfig\tTFlops\n");
        g_string_append_printf(text, "%s\t%d\t%s\t%s\t%.6g\n", environment->arch,
                               (int)environment->compute_units, winner->test_vector, chosen,
                               winner->tflops);
    }
    return text;
}

// The configs within the share of each problem's best, numbered in the order in which they appear.
static GPtrArray *good_options(const Run *run, const char *suite, GPtrArray *winners,
                               GPtrArray *configs) {
    GPtrArray *options = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) problems = rows_by_problem(run->results);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    FOR_EACH (Result, winner, winners) {
        if (winner->key.suite != suite)
            continue;
        GArray *good = g_array_new(false, false, sizeof(int));
        g_ptr_array_add(options, good);
        FOR_EACH (Result, result, (GPtrArray *)g_hash_table_lookup(problems, winner)) {
            if (!result_is_timed(result) ||
                result->time.ns * run->share_pct > 100 * winner->time.ns * (1 + 1e-9))
                continue;
            if (!g_hash_table_contains(numbers, result->key.config)) {
                g_hash_table_insert(numbers, (char *)result->key.config,
                                    GINT_TO_POINTER(configs->len));
                g_ptr_array_add(configs, (char *)result->key.config);
            }
            g_array_append_vals(
                good, &(int){GPOINTER_TO_INT(g_hash_table_lookup(numbers, result->key.config))}, 1);
        }
    }
    return options;
}

static void add_quick_list(GString *text, const Run *run, const SuiteInfo *suite,
                           GPtrArray *winners, const char *const *columns) {
    g_autoptr(GPtrArray) configs = g_ptr_array_new();
    g_autoptr(GPtrArray) options = good_options(run, suite->name, winners, configs);
    bool is_smallest;
    g_autoptr(GArray) chosen = smallest_cover(options, (int)configs->len, &is_smallest);
    for (guint i = 0; i < chosen->len; i++) {
        g_autoptr(Values) values =
            values_parse(configs->pdata[g_array_index(chosen, int, i)], NULL);
        csv_append_cell(text, suite->name);
        for (const char *const *column = columns; *column; column++)
            csv_append_cell(text, values_get(values, intern(*column)));
        csv_end_row(text);
    }
    if (chosen->len)
        printf("Quick list of %s: %s keep%s every problem at %g%% of its best speed or more%s.\n",
               suite->name, text_count(chosen->len, "config"), chosen->len == 1 ? "s" : "",
               run->share_pct,
               is_smallest ? "" : " (the search was cut short, so a smaller set may exist)");
}

static GString *format_quick_lists(const Run *run, GPtrArray *winners) {
    const Names *names = NULL;
    FOR_EACH (SuiteInfo, suite, run->suites)
        names = names_union(names, suite->config_names);
    const char *const *columns = names_list(names);
    GString *text = g_string_new("suite,");
    for (const char *const *column = columns; *column; column++)
        csv_append_cell(text, *column);
    csv_end_row(text);
    FOR_EACH (SuiteInfo, suite, run->suites)
        add_quick_list(text, run, suite, winners, columns);
    return text;
}

bool write_tuning(const Run *run, GError **error) {
    g_autoptr(GPtrArray) winners = g_ptr_array_new();
    FOR_EACH (Result, result, run->results)
        if (result->is_best && result_is_timed(result))
            g_ptr_array_add(winners, result);
    for (guint i = 0; i < MIN(winners->len, MOST_LINES); i++) {
        const Result *winner = winners->pdata[i];
        printf("  %10s  %s: %s\n", text_duration(winner->time.ns),
               text_printable(winner->key.problem), text_printable(winner->key.config));
    }
    if (winners->len > MOST_LINES)
        printf("  ... and %u more\n", winners->len - MOST_LINES);
    g_autoptr(GString) tsv = format_tsv(run, winners);
    g_autoptr(GString) best = table_format(&TUNING_TABLE, run, winners);
    g_autoptr(GString) quick = format_quick_lists(run, winners);
    bool has_tsv = tsv->len;
    const char *const texts[TUNING_TABLES] = {best->str, quick->str, has_tsv ? tsv->str : NULL};
    if (!tuning_tables_save(run->folder, texts, error))
        return false;
    printf("Tables in %s: tuning.csv, quick.csv%s\n", run->folder,
           has_tsv ? ", tuning.tsv (for rocMLIR)" : "");
    return true;
}
