#include "import/import.h"

#include "base/files.h"

static bool (*const JSON_IMPORTERS[])(Import *, json_object *,
                                      GError **) = {import_nvbench, import_google_benchmark};

static void reading_free(void *reading) {
    g_array_unref(((Reading *)reading)->values);
    g_free(reading);
}

Reading *import_add(Import *import) {
    Reading *reading =
        g_memdup2(&(Reading){.values = values_new(), .ns = NAN, .tflops = NAN}, sizeof(Reading));
    g_ptr_array_add(import->readings, reading);
    return reading;
}

void import_free(Import *import) {
    g_ptr_array_unref(import->readings);
    g_free(import);
}

double nanoseconds_per(const char *unit) {
    static const char *const UNITS[] = {"ns", "us", "ms", "s", NULL};
    int index = choice_index(UNITS, unit);
    return index < 0 ? 0 : pow(1000, index);
}

static bool import_json(Import *import, const char *text, GError **error) {
    // json-c reads NaN, but not the spellings of C's printf.
    g_autoptr(GRegex) odd = g_regex_new("(?<=\":)\\s*-?(nan|NaN|inf)(?=\\s*[,}])", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(odd, text, -1, 0, "NaN", 0, NULL);
    // A program may print more after its results, but a second object would be results too.
    char *end = plain ? strrchr(plain, '}') : NULL;
    if (end && !strchr(end, '{'))
        end[1] = '\0';
    g_autoptr(json_object) root = plain ? json_parse(plain) : NULL;
    if (!root)
        return fail(error,
                    "%s is not valid JSON; it may be cut short, or be several outputs joined",
                    import->path);
    for (size_t i = 0; i < G_N_ELEMENTS(JSON_IMPORTERS) && !import->tool; i++) {
        if (!JSON_IMPORTERS[i](import, root, error)) {
            g_prefix_error(error, "%s: ", import->path);
            return false;
        }
    }
    return true;
}

Import *import_text(const char *path, const char *text, GError **error) {
    g_autoptr(Import) import = g_new0(Import, 1);
    import->path = intern(path);
    import->readings = g_ptr_array_new_with_free_func(reading_free);
    if (!(text[strspn(text, " \t\r\n")] == '{' ? import_json : import_tables)(import, text, error))
        return NULL;
    if (!import->tool)
        fail(error,
             "%s is not a result file that perfsweep knows; a plain CSV needs a header with 'case' "
             "and 'time_ns'",
             path);
    else if (!import->readings->len)
        fail(error, "%s holds no results", path);
    return *error ? NULL : g_steal_pointer(&import);
}

Import *import_file(const char *path, GError **error) {
    g_autofree char *text = file_read_text(path, error);
    return text ? import_text(path, text, error) : NULL;
}

bool is_foreign_file(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    bool is_ours = g_strv_contains(TEXTS("manifest.json", "results.csv"), name) &&
                   path_exists(path_join(path_folder(path), "manifest.json"));
    return path_exists(path) && !g_file_test(path, G_FILE_TEST_IS_DIR) && !is_ours;
}

Run *import_run(const char *path, GError **error) {
    g_autoptr(Import) import = import_file(path, error);
    if (!import)
        return NULL;
    g_autoptr(GHashTable) days = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) id = g_string_new(NULL);
    FOR_EACH (Reading, reading, import->readings) {
        values_format(reading->values, id);
        const char *when = intern_printf("%.10s %s", reading->date ? reading->date : "",
                                         reading->commit ? reading->commit : ""),
                   *before = g_hash_table_lookup(days, intern(id->str));
        if (before && before != when) {
            fail(error,
                 "%s has '%s' on several days or commits; compare takes one run a file, and "
                 "history add takes them all",
                 path, id->str);
            return NULL;
        }
        g_hash_table_insert(days, (char *)intern(id->str), (char *)when);
    }
    return import_as_run(import, import->readings);
}
