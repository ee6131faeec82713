#include "store/run_files.h"

#include "base/files.h"
#include "store/journal.h"
#include "store/table.h"

#include <stdio.h>
#include <unistd.h>

static const char MANIFEST[] = "manifest.json";

// Of what the rows mean, not of their bytes: line ends, quoting and order may change on the way.
const char *run_rows_digest(const Run *run) {
    const struct {
        GPtrArray *rows;
        const Field *fields;
    } tables[] = {{run->results, RESULT_FIELDS},
                  {run->comparisons, COMPARISON_FIELDS},
                  {run->problems, COMPARISON_FIELDS}};
    static const char *const SEALED[] = {"status",  "time_ns",    "kernel_id",
                                         "verdict", "change_pct", NULL};
    guint64 sum = 0;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autoptr(GPtrArray) fields = g_ptr_array_new();
        for (const Field *field = tables[i].fields; field->name; field++)
            if (g_strv_contains(SEALED, field->name))
                g_ptr_array_add(fields, (Field *)field);
        FOR_EACH (CaseKey, row, tables[i].rows) {
            char digits[G_ASCII_DTOSTR_BUF_SIZE];
            g_string_append(g_string_append_c(g_string_assign(text, row->suite), '\n'), row->id);
            FOR_EACH (const Field, field, fields) {
                const char *cell = field_format(field, row, digits);
                g_string_append(g_string_append_c(text, '\n'), cell ? cell : "");
            }
            g_autofree char *digest =
                g_compute_checksum_for_string(G_CHECKSUM_MD5, text->str, (gssize)text->len);
            sum += g_ascii_strtoull(digest + 16, NULL, 16);
        }
    }
    return intern_printf("%016" G_GINT64_MODIFIER "x", sum);
}

static void add_records(json_object *array, const Field *fields, GPtrArray *records) {
    FOR_EACH (void, record, records)
        json_object_array_add(array, fields_to_json(fields, record));
}

// A baseline's next files wait under this ending.
#define STAGED ".staged"

static bool write_text(const Run *run, const char *name, const GString *text, GError **error) {
    const char *path = path_join(run->folder, name);
    return run->job == JOB_BASELINE ? file_write_durably(intern_printf("%s" STAGED, path),
                                                         text->str, (gssize)text->len, error)
                                    : file_write(path, text->str, (gssize)text->len, error);
}

static bool write_manifest(const Run *run, const char *digest, json_object *previous,
                           GError **error) {
    g_autoptr(json_object) manifest = json_object_new_object();
    g_autoptr(json_object) fields = fields_to_json(RUN_FIELDS, run);
    json_set_integer(manifest, "format", FORMAT_VERSION);
    json_set_text(manifest, "perfsweep", PERFSWEEP_VERSION);
    json_object_object_foreach (fields, name, value)
        json_set(manifest, name, json_object_get(value));
    add_records(json_add_array(manifest, "suites"), SUITE_FIELDS, run->suites);
    add_records(json_add_array(manifest, "environments"), ENVIRONMENT_FIELDS, run->environments);
    json_set_text(manifest, "rows_digest", digest);
    if (previous)
        json_set(manifest, "previous", json_object_get(previous));
    g_autoptr(GString) text = g_string_append_c(g_string_new(json_pretty(manifest)), '\n');
    return write_text(run, MANIFEST, text, error);
}

static bool write_table(const Table *table, const Run *run, GPtrArray *rows, GError **error) {
    g_autoptr(GString) text = table_format(table, run, rows);
    return write_text(run, table->file, text, error);
}

bool baseline_files_stage(const Run *baseline, GError **error) {
    const char *path = path_join(baseline->folder, MANIFEST);
    g_autoptr(json_object) previous = path_exists(path) ? json_read_file(path, NULL) : NULL;
    return write_manifest(baseline, run_rows_digest(baseline), previous, error) &&
           write_table(&BASELINE_TABLE, baseline, baseline->results, error);
}

// Renaming results.csv is what changes a baseline. Around that step the manifest describes both
// the old rows and the new, so that a reader finds one whole baseline at any moment.
bool baseline_files_settle(const char *folder, bool keeps_staged, GError **error) {
    const char *const paths[] = {path_join(folder, MANIFEST),
                                 path_join(folder, BASELINE_TABLE.file)};
    bool has_renamed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        const char *staged = intern_printf("%s" STAGED, paths[i]);
        if (!path_exists(staged))
            continue;
        if (keeps_staged ? rename(staged, paths[i]) : unlink(staged))
            return fail_errno(error, "replace", paths[i]);
        has_renamed = keeps_staged;
    }
    g_autoptr(json_object) manifest = has_renamed ? json_read_file(paths[0], NULL) : NULL;
    if (json_get(manifest, "previous")) {
        json_object_object_del(manifest, "previous");
        // It is whole with that too.
        file_write_durably(paths[0], intern_printf("%s\n", json_pretty(manifest)), -1, NULL);
    }
    return !has_renamed || folder_sync(folder, error);
}

static void *write_comparisons(void *run) {
    GError *error = NULL;
    if (write_table(&COMPARISON_TABLE, run, ((Run *)run)->comparisons, &error))
        write_table(&PROBLEMS_TABLE, run, ((Run *)run)->problems, &error);
    return error;
}

bool run_save(const Run *run, GError **error) {
    GThread *helper = g_thread_new("tables", write_comparisons, (Run *)run);
    const char *digest = run_rows_digest(run);
    bool saved = write_table(&RESULTS_TABLE, run, run->results, error);
    g_autoptr(GError) unwritten = g_thread_join(helper);
    if (saved && unwritten)
        g_propagate_error(error, g_steal_pointer(&unwritten));
    saved = !*error && write_manifest(run, digest, NULL, error);
    if (saved)
        journal_remove(run->folder);
    return saved;
}

bool run_save_manifest(const Run *run, GError **error) {
    return write_manifest(run, run->complete ? run_rows_digest(run) : NULL, NULL, error);
}

static bool read_manifest(Run *run, json_object *manifest, GError **error) {
    gint64 format = json_get_integer(manifest, "format");
    if (format < 1 || !json_get(manifest, "perfsweep"))
        return fail(error, "%s/%s was not written by perfsweep", run->folder, MANIFEST);
    if (format > FORMAT_VERSION)
        return fail(error,
                    "%s is in format %" G_GINT64_FORMAT
                    ", from perfsweep %s; this one reads up to format %d, so upgrade it",
                    run->folder, format, json_get_text(manifest, "perfsweep"), FORMAT_VERSION);
    if (!fields_check_json(RUN_FIELDS, manifest, error)) {
        g_prefix_error(error, "%s/%s: ", run->folder, MANIFEST);
        return false;
    }
    fields_from_json(RUN_FIELDS, run, manifest);
    run->format = format;
    json_object *suites = json_get(manifest, "suites"),
                *environments = json_get(manifest, "environments");
    for (size_t i = 0; i < json_length(suites); i++) {
        SuiteInfo suite;
        fields_from_json(SUITE_FIELDS, &suite, json_at(suites, i));
        if (!suite_name_is_valid(suite.name))
            return fail(error, "%s/%s has a suite with no valid name; restore it", run->folder,
                        MANIFEST);
        run_add_suite(run, &suite);
    }
    for (size_t i = 0; i < json_length(environments); i++) {
        Environment environment;
        fields_from_json(ENVIRONMENT_FIELDS, &environment, json_at(environments, i));
        if (!environment.model || !environment.kind)
            return fail(error, "%s/%s has an environment with no device; restore it", run->folder,
                        MANIFEST);
        run_add_environment(run, &environment);
    }
    return true;
}

static bool read_comparisons(const Table *table, const Run *run, GPtrArray *rows, GError **error) {
    if (!table_read(table, run, rows, error))
        return false;
    // Format 1 has no such column, and its intervals say the same.
    FOR_EACH (Comparison, each, rows)
        if (run->format == 1)
            each->too_uncertain = comparison_reaches_too_far(each);
    return true;
}

static bool read_tables(Run *run, GError **error) {
    if (run->job == JOB_BASELINE)
        return table_read(&BASELINE_TABLE, run, run->results, error);
    return table_read(&RESULTS_TABLE, run, run->results, error) &&
           read_comparisons(&COMPARISON_TABLE, run, run->comparisons, error) &&
           read_comparisons(&PROBLEMS_TABLE, run, run->problems, error);
}

static Run *load_described(const char *folder, json_object *manifest, GError **error) {
    g_autoptr(Run) run = run_new(folder);
    if (!read_manifest(run, manifest, error))
        return NULL;
    if (!run->complete && !json_get(manifest, "rows_digest"))
        return journal_read_into(run, error) ? g_steal_pointer(&run) : NULL;
    json_object *previous = json_get(manifest, "previous");
    bool was_read = read_tables(run, previous ? NULL : error);
    if (!was_read && !previous)
        return NULL;
    if (!was_read || run_rows_digest(run) != json_get_text(manifest, "rows_digest")) {
        if (previous)
            return load_described(folder, previous, error);
        fail(error,
             "the rows in %s are not those that were saved: a CSV file is cut short or was edited. "
             "Restore it%s",
             folder,
             run->job == JOB_BASELINE
                 ? " (git checkout), and change a baseline only with perfsweep accept"
                 : "");
        return NULL;
    }
    FOR_EACH (Result, result, run->results) {
        if (!run_environment(run, result->environment)) {
            fail(error,
                 "%s: the case '%s' names an environment that is not in %s; restore both files",
                 folder, result->key.id, MANIFEST);
            return NULL;
        }
    }
    return g_steal_pointer(&run);
}

Run *run_load(const char *path, GError **error) {
    const char *folder = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path_folder(path) : path;
    if (!path_exists(path_join(folder, MANIFEST))) {
        if (path_exists(path))
            fail(error, "%s is not a run or a baseline: there is no %s in %s", path, MANIFEST,
                 folder);
        else
            fail(error, "%s does not exist; name the folder of a run or a baseline", path);
        return NULL;
    }
    g_autoptr(json_object) manifest = json_read_file(path_join(folder, MANIFEST), error);
    return manifest ? load_described(folder, manifest, error) : NULL;
}
