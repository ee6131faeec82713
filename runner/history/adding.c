#include "history/adding.h"

#include "base/files.h"
#include "import/import.h"
#include "store/run_files.h"

#include <sys/stat.h>

static bool add_run(History *history, const Run *run, const char *origin, Additions *additions,
                    GError **error) {
    bool is_new;
    const char *model = run->environments->len ? run_first_environment(run)->model : "";
    if (!history_add(history, run,
                     digest_text(intern_printf("%s %s %s", origin, model, run_rows_digest(run))),
                     &is_new, error))
        return false;
    if (is_new)
        additions->added++;
    else
        additions->known++;
    return true;
}

// Rows with no date are as old as their file, and keep their order.
static const char *date_of_file(const char *path, guint seconds_earlier) {
    struct stat status;
    g_autoptr(GDateTime) time =
        stat(path, &status) == 0 ? g_date_time_new_from_unix_utc(status.st_mtime - seconds_earlier)
                                 : g_date_time_new_now_utc();
    return intern_take(g_date_time_format_iso8601(time));
}

// Each date and commit in the file is a run.
static bool add_file(History *history, const char *path, Additions *additions, GError **error) {
    g_autoptr(Import) import = import_file(path, error);
    if (!import)
        return false;
    g_autoptr(GPtrArray) nights = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_origin = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (Reading, reading, import->readings) {
        char *origin = g_strconcat(reading->date ? reading->date : "", " ", reading->commit, NULL);
        GPtrArray *night = g_hash_table_lookup(by_origin, origin);
        if (!night)
            g_ptr_array_add(nights, night = g_ptr_array_new());
        g_hash_table_insert(by_origin, origin, night);
        g_ptr_array_add(night, reading);
    }
    FOR_EACH (GPtrArray, night, nights) {
        const Reading *first = night->pdata[0];
        g_autoptr(Run) run = import_as_run(import, night);
        run->created =
            first->date ? first->date : date_of_file(path, nights->len - 1 - night_index);
        if (!add_run(history, run,
                     intern_printf("%s %s", first->date ? first->date : "",
                                   first->commit ? first->commit : ""),
                     additions, error))
            return false;
    }
    return true;
}

// Why a run has no place in a history; NULL if it has.
static const char *why_unfit(const Run *run) {
    if (run->job != JOB_TIME || !timestamp_from(run->created))
        return "is not a timed run, but a baseline, a build or a check";
    if (run->versus == VERSUS_SAVED)
        return "is from compare, and repeats the times of its new side";
    if (run->tunes)
        return "is from tune, which times most configs only roughly";
    return run->complete || run->lost_shards ? NULL : "was not finished; finish it with --resume";
}

// A pattern such as perf-runs/* also finds what other commands have left there.
bool history_add_path(History *history, const char *path, Additions *additions, GError **error) {
    if (is_foreign_file(path))
        return add_file(history, path, additions, error);
    bool is_other_folder =
        g_file_test(path, G_FILE_TEST_IS_DIR) && !path_exists(path_join(path, "manifest.json"));
    g_autoptr(Run) run = is_other_folder ? NULL : run_load(path, error);
    if (*error)
        return false;
    const char *unfit = run ? why_unfit(run) : "is not a run";
    if (unfit)
        say("Left out %s, which %s.", path, unfit);
    return unfit || add_run(history, run, run->created, additions, error);
}
