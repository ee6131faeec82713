#include "store/own_files.h"

#include "base/files.h"
#include "store/kernels.h"

#include <stdio.h>
#include <sys/stat.h>

// Each is known by how it starts.
static const struct {
    const char *name, *start;
} FILES[] = {
    {"journal.jsonl", "{\"plan\":"},
    {"results.csv", "suite,case,"},
    {"comparison.csv", "suite,case,"},
    {"problems.csv", "suite,case,"},
    {"samples.csv", "suite,case,stage,"},
    {"report.html", "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta "
                    "name=\"viewport\""},
    {"summary.md", "### perfsweep: "},
    {"junit.xml",
     "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"perfsweep\""},
};

static const char SPLIT_MENTION[] = "href=\"report-files/style.css\"";

// The files in these are known by their names.
static const struct {
    const char *name, *pattern;
    const char *mention; // in the page, if not every run has the folder
} FOLDERS[] = {
    {"kernels", KERNEL_FILE_PATTERN},
    {"logs", "^[0-9a-f]{12}\\.log$"},
    {"report-files", "^(style\\.css|page\\.js|plot-[0-9]+\\.svg)$", SPLIT_MENTION},
};

enum { START_BYTES = 4096 };

// With plain line ends, which git may have changed.
static const char *start_of(const char *path) {
    char start[START_BYTES] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return "unreadable";
    start[fread(start, 1, sizeof start - 1, file)] = '\0';
    bool has_failed = ferror(file);
    fclose(file);
    g_autoptr(GString) text = g_string_new(text_after_bom(start));
    g_string_replace(text, "\r\n", "\n", 0);
    return has_failed ? "unreadable" : intern(text->str);
}

static bool refuse(const char *folder, const char *name, GError **error) {
    if (is_input(path_join(folder, name)))
        return fail(error,
                    "--out %s would replace its %s, which this command reads; name another folder",
                    folder, name);
    return fail(error,
                "--out %s has a %s that perfsweep did not write, or that was edited; name another "
                "folder, or move that away",
                folder, name);
}

static void add_matches(GPtrArray *files, const char *folder, const char *name,
                        const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) names = folder_list(path_join(folder, name));
    FOR_EACH (const char, each, names)
        if (g_regex_match(regex, each, 0, NULL))
            g_ptr_array_add(files, (char *)path_join(name, each));
}

bool has_own_shards(const char *folder) {
    return strstr(start_of(path_join(folder, "shards/job.sh")), "\"$SLURM_ARRAY_TASK_ID/");
}

bool has_own_split_files(const char *folder) {
    const char *style = path_join(folder, "report-files/style.css");
    const char *start = start_of(style);
    return !path_exists(style) || g_str_has_prefix(resource_text("reports/style.css"), start) ||
           strstr(start_of(path_join(folder, "report.html")), SPLIT_MENTION);
}

static void add_shards(GPtrArray *files, const char *folder) {
    g_autoptr(GPtrArray) shards = g_ptr_array_new();
    add_matches(shards, folder, "shards", "^[0-9]+$");
    FOR_EACH (const char, shard, shards) {
        const char *manifest_path = path_join(shard, "manifest.json");
        g_autoptr(json_object) manifest = json_read_file(path_join(folder, manifest_path), NULL);
        g_autoptr(GPtrArray) own =
            manifest ? own_files(path_join(folder, shard), manifest, NULL) : NULL;
        if (!own)
            continue;
        FOR_EACH (const char, file, own)
            g_ptr_array_add(files, (char *)path_join(shard, file));
        g_ptr_array_add(files, (char *)manifest_path);
    }
    add_matches(files, folder, "shards", "^([0-9]+\\.log|job\\.id|job\\.sh)$");
}

GPtrArray *own_files(const char *folder, json_object *manifest, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    bool is_run = json_get(manifest, "perfsweep");
    if (!is_run && path_exists(path_join(folder, "manifest.json"))) {
        refuse(folder, "manifest.json", error);
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        const char *path = path_join(folder, FILES[i].name);
        if (!path_exists(path))
            continue;
        const char *start = start_of(path);
        // A killed run may have written only a part of its first line.
        bool is_own =
            g_str_has_prefix(start, FILES[i].start) || g_str_has_prefix(FILES[i].start, start);
        if (!is_run || !is_own || is_input(path)) {
            refuse(folder, FILES[i].name, error);
            return NULL;
        }
        g_ptr_array_add(files, (char *)FILES[i].name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDERS); i++) {
        if (!is_run && path_exists(path_join(folder, FOLDERS[i].name))) {
            refuse(folder, FOLDERS[i].name, error);
            return NULL;
        }
        if (!FOLDERS[i].mention ||
            strstr(start_of(path_join(folder, "report.html")), FOLDERS[i].mention))
            add_matches(files, folder, FOLDERS[i].name, FOLDERS[i].pattern);
    }
    if (is_run && has_own_shards(folder))
        add_shards(files, folder);
    FOR_EACH (const char, file, files) {
        if (is_input(path_join(folder, file))) {
            refuse(folder, file, error);
            return NULL;
        }
    }
    return g_steal_pointer(&files);
}

const char *const TUNING_TABLE_NAMES[TUNING_TABLES] = {"tuning.csv", "quick.csv", "tuning.tsv"};

// The digests of the tables that perfsweep has written here.
static const char RECORD[] = "tuning.digests";

static const char *digest_of_table(const char *folder, int table) {
    g_autofree char *text = NULL;
    g_file_get_contents(path_join(folder, TUNING_TABLE_NAMES[table]), &text, NULL, NULL);
    return text ? digest_text(text) : "unreadable";
}

bool tuning_tables_check(const char *folder, GError **error) {
    g_autoptr(json_object) manifest = json_read_file(path_join(folder, "manifest.json"), NULL);
    tuning_tables_adopt(folder, manifest);
    const char *record = file_read_line(path_join(folder, RECORD));
    for (int table = 0; table < TUNING_TABLES; table++) {
        const char *path = path_join(folder, TUNING_TABLE_NAMES[table]);
        if (path_exists(path) &&
            (is_input(path) || !record || !strstr(record, digest_of_table(folder, table))))
            return refuse(folder, TUNING_TABLE_NAMES[table], error);
    }
    return true;
}

// The tables that are there, and those to come: a crash may leave either.
static bool write_record(const char *folder, const char *const *texts, GError **error) {
    g_autoptr(GString) record = g_string_new(NULL);
    for (int table = 0; table < TUNING_TABLES; table++) {
        if (path_exists(path_join(folder, TUNING_TABLE_NAMES[table])))
            g_string_append_printf(record, "%s\n", digest_of_table(folder, table));
        if (texts && texts[table])
            g_string_append_printf(record, "%s\n", digest_text(texts[table]));
    }
    return file_save(folder, RECORD, g_steal_pointer(&record), error);
}

bool tuning_tables_save(const char *folder, const char *const texts[TUNING_TABLES],
                        GError **error) {
    if (!tuning_tables_check(folder, error) || !write_record(folder, texts, error))
        return false;
    for (int table = 0; table < TUNING_TABLES; table++) {
        const char *path = path_join(folder, TUNING_TABLE_NAMES[table]);
        if (!texts[table])
            remove(path);
        else if (!file_write(path, texts[table], -1, error))
            return false;
    }
    return true;
}

// Whether one was changed after the run, which wrote them within a second of its page.
static bool has_later_table(const char *folder) {
    struct stat page, status;
    if (stat(path_join(folder, "report.html"), &page) != 0)
        return true;
    for (int table = 0; table < TUNING_TABLES; table++)
        if (stat(path_join(folder, TUNING_TABLE_NAMES[table]), &status) == 0 &&
            seconds_of(status.st_mtim) > seconds_of(page.st_mtim) + 1)
            return true;
    return false;
}

void tuning_tables_adopt(const char *folder, json_object *manifest) {
    if (json_get_integer(manifest, "format") == 1 &&
        json_object_get_boolean(json_get(manifest, "tunes")) &&
        !path_exists(path_join(folder, RECORD)) && !has_later_table(folder))
        write_record(folder, NULL, NULL);
}
