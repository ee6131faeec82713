#include "store/run_folder.h"

#include "store/journal.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char MANIFEST[] = "manifest.json";

// Everything that a run may hold beside its manifest. The journal is first, so that it goes first.
static const char *const RUN_FILES[] = {
    "journal.jsonl", "results.csv", "comparison.csv", "problems.csv", "samples.csv", "report.html",
    "summary.md",    "junit.xml",   "tuning.csv",     "tuning.tsv",   "quick.csv",   "kernels",
    "logs",          "shards",      "scratch",        "report-files", NULL,
};

const char *run_folder_fresh(GError **error) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stem = g_date_time_format(now, "perf-runs/%Y%m%d-%H%M%S");
    if (!folder_make("perf-runs", error))
        return NULL;
    // Runs have no place in a repository. If this cannot be written, nor can the run.
    if (!path_exists("perf-runs/.gitignore"))
        file_write("perf-runs/.gitignore", "*\n", -1, NULL);
    for (int attempt = 1;; attempt++) {
        const char *folder = attempt == 1 ? intern(stem) : intern_printf("%s-%d", stem, attempt);
        if (mkdir(folder, 0777) == 0)
            return folder;
        if (errno != EEXIST) {
            fail_errno(error, "create the folder", folder);
            return NULL;
        }
    }
}

static bool holds_unfinished_work(const char *folder, json_object *manifest) {
    return manifest && !json_object_get_boolean(json_get(manifest, "complete")) &&
           (journal_has_entries(folder) || path_exists(path_join(folder, "shards")));
}

const char *run_folder_last_unfinished(GError **error) {
    g_autoptr(GPtrArray) names = folder_list("perf-runs");
    for (guint i = names->len; i-- > 0;) {
        const char *folder = path_join("perf-runs", names->pdata[i]);
        g_autoptr(json_object) manifest = json_read_file(path_join(folder, MANIFEST), NULL);
        if (holds_unfinished_work(folder, manifest))
            return folder;
    }
    fail(error, "--resume found no unfinished run under perf-runs/; name its folder with --out");
    return NULL;
}

bool run_folder_would_replace(const char *out, const char *path) {
    const char *from = out ? path_absolute(out) : NULL, *within = path_absolute(path);
    for (const char *const *name = RUN_FILES; from && *name; name++)
        if (from == within ||
            g_str_has_prefix(intern_printf("%s/", within), intern_printf("%s/%s/", from, *name)))
            return true;
    return false;
}

static bool check_is_ours(const char *folder, json_object *manifest, GError **error) {
    if (json_get_text(manifest, "job") == intern("baseline"))
        return fail(error, "--out %s is a baseline; name another folder", folder);
    for (const char *const *name = RUN_FILES; !json_get(manifest, "perfsweep") && *name; name++)
        if (path_exists(path_join(folder, *name)) || path_exists(path_join(folder, MANIFEST)))
            return fail(error,
                        "--out %s holds files that a run would overwrite, and is not a run; name "
                        "another folder",
                        folder);
    return true;
}

// Forgetting --resume must not cost a night's results, and must not stop a CI job either.
static bool set_aside(const char *folder, json_object *manifest, GError **error) {
    const char *aside = path_join(folder, "unfinished");
    for (int attempt = 2; path_exists(aside); attempt++)
        aside = intern_printf("%s/unfinished-%d", folder, attempt);
    if (!folder_make(aside, error) ||
        !file_write(path_join(aside, MANIFEST), json_pretty(manifest), -1, error))
        return false;
    for (const char *const *name = RUN_FILES; *name; name++)
        if (rename(path_join(folder, *name), path_join(aside, *name)) != 0 && errno != ENOENT)
            return fail_errno(error, "move", path_join(folder, *name));
    say("%s held an unfinished run. It is now in %s, where --resume can finish it.", folder, aside);
    return true;
}

// Users have folders of these names too, and may have put files into ours. Ours are named by
// digest.
static void remove_run_file(const char *folder, const char *name) {
    enum { SHORTEST_DIGEST = 12 };
    const char *path = path_join(folder, name);
    if (!names_contain("kernels logs", name)) {
        path_remove(path);
        return;
    }
    g_autoptr(GPtrArray) files = folder_list(path);
    FOR_EACH (const char, file, files)
        if (strspn(file, "0123456789abcdef") >= SHORTEST_DIGEST)
            remove(path_join(path, file));
    rmdir(path);
}

static bool make_ready(const char *folder, bool resume, GError **error) {
    g_autoptr(json_object) manifest = json_read_file(path_join(folder, MANIFEST), NULL);
    if (!check_is_ours(folder, manifest, error))
        return false;
    path_remove(path_join(folder, "scratch"));
    if (resume && manifest)
        return true;
    if (holds_unfinished_work(folder, manifest) && !set_aside(folder, manifest, error))
        return false;
    for (const char *const *name = RUN_FILES; *name; name++)
        remove_run_file(folder, *name);
    g_autoptr(Run) empty = run_new(folder);
    return run_save_manifest(empty, error);
}

RunFolder *run_folder_open(const char *out, bool resume, GError **error) {
    const char *path = out ? intern(out) : run_folder_fresh(error);
    g_autoptr(FileLock) lock = path && folder_make(path, error)
                                   ? file_lock_tidily(path_join(path, ".lock"), NULL, error)
                                   : NULL;
    if (!lock || !make_ready(path, resume, error))
        return NULL;
    return g_memdup2(&(RunFolder){path, g_steal_pointer(&lock)}, sizeof(RunFolder));
}

void run_folder_close(RunFolder *folder) {
    file_unlock(folder->lock);
    g_free(folder);
}
