#include "store/run_folder.h"

#include "store/journal.h"
#include "store/own_files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char MANIFEST[] = "manifest.json";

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
           (journal_has_entries(folder) || has_own_shards(folder));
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
    return out && (path_real(out) == path_real(path) ||
                   (has_own_shards(out) &&
                    path_is_within(path_real(path), path_real(path_join(out, "shards")))));
}

static void remove_empty_folders(const char *folder, const char *file) {
    for (const char *inner = path_folder(file); !g_str_equal(inner, ".");
         inner = path_folder(inner))
        rmdir(path_join(folder, inner));
}

// Forgetting --resume must not cost a night's results, and must not stop a CI job either.
static bool set_aside(const char *folder, json_object *manifest, GPtrArray *files, GError **error) {
    const char *aside = path_join(folder, "unfinished");
    for (int attempt = 2; path_exists(aside); attempt++)
        aside = intern_printf("%s/unfinished-%d", folder, attempt);
    if (!folder_make(aside, error) ||
        !file_write(path_join(aside, MANIFEST), json_pretty(manifest), -1, error))
        return false;
    FOR_EACH (const char, file, files) {
        if (!folder_make(path_folder(path_join(aside, file)), error))
            return false;
        if (rename(path_join(folder, file), path_join(aside, file)) != 0)
            return fail_errno(error, "move", path_join(folder, file));
    }
    say("%s held an unfinished run. It is now in %s, where --resume can finish it.", folder, aside);
    return true;
}

static void remove_files(const char *folder, GPtrArray *files) {
    FOR_EACH (const char, file, files) {
        unlink(path_join(folder, file));
        bool ends_its_folder = file_index + 1 == files->len ||
                               path_folder(file) != path_folder(files->pdata[file_index + 1]);
        if (ends_its_folder)
            remove_empty_folders(folder, file);
    }
}

bool run_folder_clear(const char *folder, GError **error) {
    g_autoptr(json_object) manifest = json_read_file(path_join(folder, MANIFEST), NULL);
    g_autoptr(GPtrArray) files = own_files(folder, manifest, error);
    if (files)
        remove_files(folder, files);
    return files;
}

static bool make_ready(const char *folder, bool resume, GError **error) {
    g_autoptr(json_object) manifest = json_read_file(path_join(folder, MANIFEST), NULL);
    if (json_get_text(manifest, "job") == intern("baseline"))
        return fail(error, "--out %s is a baseline; name another folder", folder);
    g_autoptr(GPtrArray) files = own_files(folder, manifest, error);
    if (!files)
        return false;
    path_remove(path_join(folder, RUN_SCRATCH));
    tuning_tables_adopt(folder, manifest);
    if (resume && manifest)
        return true;
    if (holds_unfinished_work(folder, manifest) && !set_aside(folder, manifest, files, error))
        return false;
    remove_files(folder, files);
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
