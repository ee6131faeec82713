#include "store/journal.h"

#include "base/files.h"

#include <fcntl.h>
#include <unistd.h>

static const char JOURNAL[] = "journal.jsonl", SAMPLES[] = "samples.csv";
static const char SAMPLES_HEADER[] = "suite,case,stage,side,times_ns\n";
// The most that a power cut loses. A killed process loses nothing.
static const double SYNC_EVERY_S = 10;

static const char *const WORK_NAMES[] = {
    "base",     "case",         "problem", "confirmed",  "problem-confirmed",
    "drift",    "base-checked", "checked", "base-raced", "raced",
    "base-won", "won",          NULL};
G_STATIC_ASSERT(G_N_ELEMENTS(WORK_NAMES) == WORK_COUNT + 1);

static const Field ENTRY_FIELDS[] = {
    {"stage", FIELD_CHOICE, 0, offsetof(Entry, work), WORK_NAMES},
    FIELD_AS("suite", Entry, key.suite, TEXT),
    FIELD_AS("case", Entry, key.id, TEXT),
    FIELD_AS("problem", Entry, key.problem, TEXT),
    FIELD_AS("config", Entry, key.config, TEXT),
    FIELD(Entry, code, TEXT),
    FIELD(Entry, software, TEXT),
    FIELD(Entry, files, TEXT),
    {0},
};

typedef struct {
    const char *path;
    int descriptor;
    gint64 size;
} AppendFile;

struct Journal {
    AppendFile lines, samples;
    const char *plan;
    GPtrArray *entries;
    GHashTable *done[WORK_COUNT]; // the entries by case
    GMutex lock;
    double synced_s;
};

static void entry_free(void *data) {
    Entry *entry = data;
    g_free((Result *)entry->result);
    g_free((Comparison *)entry->comparison);
    g_free(entry);
}

static void *row_from_json(const Field *fields, void *row, json_object *json) {
    fields_from_json(fields, row, json);
    return row;
}

static void take_entry(Journal *journal, json_object *json) {
    Entry *entry = g_new0(Entry, 1);
    fields_from_json(ENTRY_FIELDS, entry, json);
    if (json_get(json, "result"))
        entry->result =
            row_from_json(RESULT_FIELDS, result_new(&entry->key), json_get(json, "result"));
    if (json_get(json, "comparison"))
        entry->comparison = row_from_json(COMPARISON_FIELDS, comparison_new(&entry->key),
                                          json_get(json, "comparison"));
    g_ptr_array_add(journal->entries, entry);
    g_hash_table_add(journal->done[entry->work], entry);
    journal->samples.size = json_get_integer(json, "samples_end");
}

static bool is_entry(json_object *json) {
    const char *id = json_get_text(json, "case");
    g_autoptr(Values) values = id ? values_parse(id, NULL) : NULL;
    return values && json_get(json, "stage") && json_get(json, "suite") &&
           json_get(json, "problem") && json_get(json, "config") &&
           fields_check_json(ENTRY_FIELDS, json, NULL) &&
           fields_check_json(RESULT_FIELDS, json_get(json, "result"), NULL) &&
           fields_check_json(COMPARISON_FIELDS, json_get(json, "comparison"), NULL);
}

// Reads up to the first line that is not whole, which is where the writer was stopped.
static Journal *journal_read(const char *folder) {
    Journal *journal = g_new0(Journal, 1);
    journal->lines = (AppendFile){path_join(folder, JOURNAL), -1, 0};
    journal->samples = (AppendFile){path_join(folder, SAMPLES), -1, 0};
    journal->entries = g_ptr_array_new_with_free_func(entry_free);
    for (Work work = 0; work < WORK_COUNT; work++)
        journal->done[work] = case_table_new();
    journal->synced_s = seconds_now();
    g_autofree char *text = NULL;
    g_file_get_contents(journal->lines.path, &text, NULL, NULL);
    for (char *line = text, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        g_autoptr(json_object) json = json_parse(line);
        if (line == text ? !json_get(json, "plan") : !is_entry(json))
            break;
        if (line == text)
            journal->plan = json_get_text(json, "plan");
        else
            take_entry(journal, json);
        journal->lines.size = end + 1 - text;
    }
    return journal;
}

static bool append(AppendFile *file, const char *text, size_t length, GError **error) {
    for (size_t done = 0; done < length;) {
        ssize_t written = TEMP_FAILURE_RETRY(
            pwrite(file->descriptor, text + done, length - done, file->size + (off_t)done));
        if (written < 0)
            return fail_errno(error, "write", file->path);
        done += (size_t)written;
    }
    file->size += (gint64)length;
    return true;
}

static bool open_at_its_size(AppendFile *file, const char *first_line, GError **error) {
    file->descriptor = open(file->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file->descriptor < 0 || ftruncate(file->descriptor, file->size) != 0)
        return fail_errno(error, "write", file->path);
    return file->size || append(file, first_line, strlen(first_line), error);
}

Journal *journal_open(const char *folder, const char *plan, GError **error) {
    g_autoptr(Journal) journal = journal_read(folder);
    if (journal->plan && journal->plan != plan) {
        fail(error,
             "%s cannot be resumed: the suite, the options, the baseline or the device model has "
             "changed since it was started. "
             "Undo that, or start again without --resume",
             folder);
        return NULL;
    }
    bool opened =
        open_at_its_size(&journal->lines, intern_printf("{\"plan\":\"%s\"}\n", plan), error) &&
        open_at_its_size(&journal->samples, SAMPLES_HEADER, error);
    return opened ? g_steal_pointer(&journal) : NULL;
}

void journal_close(Journal *journal) {
    if (journal->lines.descriptor >= 0)
        close(journal->lines.descriptor);
    if (journal->samples.descriptor >= 0)
        close(journal->samples.descriptor);
    for (Work work = 0; work < WORK_COUNT; work++)
        g_hash_table_unref(journal->done[work]);
    g_ptr_array_unref(journal->entries);
    g_mutex_clear(&journal->lock);
    g_free(journal);
}

const Entry *journal_recall(const Journal *journal, Work work, const CaseKey *key) {
    return g_hash_table_lookup(journal->done[work], key);
}

GPtrArray *journal_entries(const Journal *journal) {
    return journal->entries;
}

bool journal_record(Journal *journal, const Entry *entry, GString *samples, GError **error) {
    g_autoptr(json_object) json = fields_to_json(ENTRY_FIELDS, entry);
    if (entry->result)
        json_set(json, "result", fields_to_json(RESULT_FIELDS, entry->result));
    if (entry->comparison)
        json_set(json, "comparison", fields_to_json(COMPARISON_FIELDS, entry->comparison));

    HOLD(&journal->lock);
    if (!append(&journal->samples, samples->str, samples->len, error))
        return false;
    g_string_truncate(samples, 0);
    json_set_integer(json, "samples_end", journal->samples.size);
    g_autofree char *line = g_strconcat(json_compact(json), "\n", NULL);
    if (!append(&journal->lines, line, strlen(line), error))
        return false;
    if (seconds_now() - journal->synced_s < SYNC_EVERY_S)
        return true;
    journal->synced_s = seconds_now();
    return (fdatasync(journal->samples.descriptor) == 0 &&
            fdatasync(journal->lines.descriptor) == 0) ||
           fail_errno(error, "write", journal->lines.path);
}

bool journal_read_into(Run *run, GError **error) {
    g_autoptr(Journal) journal = journal_read(run->folder);
    FOR_EACH (const Entry, entry, journal->entries) {
        if (entry->work != WORK_CASE || !entry->result)
            continue;
        if (!run_suite(run, entry->key.suite) || !run_environment(run, entry->result->environment))
            return fail(error, "%s does not belong to the manifest beside it", journal->lines.path);
        Result *result = g_memdup2(entry->result, sizeof(Result));
        g_ptr_array_add(run->results, result);
        const Entry *confirmed = journal_recall(journal, WORK_CASE_CONFIRMED, &entry->key);
        if (!entry->comparison)
            continue;
        Comparison *comparison = g_memdup2(
            confirmed && confirmed->comparison ? confirmed->comparison : entry->comparison,
            sizeof(Comparison));
        if (!confirmed)
            comparison_leave_unconfirmed(comparison);
        result_follow_comparison(result, comparison);
        g_ptr_array_add(run->comparisons, comparison);
    }
    case_rows_sort(run->results);
    case_rows_sort(run->comparisons);
    return true;
}

guint journal_case_count(const char *folder) {
    g_autoptr(Journal) journal = journal_read(folder);
    return MAX(g_hash_table_size(journal->done[WORK_CONFIG_CHECKED]),
               g_hash_table_size(journal->done[WORK_CASE]));
}

bool journal_has_entries(const char *folder) {
    g_autoptr(Journal) journal = journal_read(folder);
    return journal->entries->len > 0;
}

void journal_remove(const char *folder) {
    path_remove(path_join(folder, JOURNAL));
}
