#include "store/baseline.h"

#include "store/kernels.h"
#include "store/run_folder.h"

#include <fcntl.h>
#include <unistd.h>

const char *baseline_root(const char *root) {
    return root ? root : "baselines";
}

const char *baseline_folder(const char *root, const char *suite, const char *model) {
    g_autoptr(GString) slug = g_string_new(NULL);
    for (const char *c = model; *c; c++) {
        if (!g_ascii_isalnum(*c))
            continue;
        if (slug->len && !g_ascii_isalnum(c[-1]))
            g_string_append_c(slug, '-');
        g_string_append_c(slug, g_ascii_tolower(*c));
    }
    return path_join(baseline_root(root), suite, slug->len ? slug->str : "device");
}

static Run *empty_baseline(const char *folder) {
    Run *empty = run_new(folder);
    empty->job = JOB_BASELINE;
    empty->complete = true;
    return empty;
}

static Run *load_or_start(const char *folder, GError **error) {
    // A manifest alone is what a first accept leaves if it is cut short.
    if (!path_exists(path_join(folder, "results.csv")))
        return empty_baseline(folder);
    g_autoptr(Run) baseline = run_load(folder, error);
    if (baseline && baseline->job != JOB_BASELINE) {
        fail(error, "%s holds a run, not a baseline; move it away and use perfsweep accept",
             folder);
        return NULL;
    }
    return g_steal_pointer(&baseline);
}

// While this file is in the root, the staged files of every baseline are due to take their places.
static const char *commit_mark(const char *root) {
    return path_join(baseline_root(root), ".accepting");
}

static bool settle_all(const char *root, GError **error) {
    bool is_committed = path_exists(commit_mark(root));
    g_autoptr(GPtrArray) suites = folder_list(baseline_root(root));
    FOR_EACH (const char, suite, suites) {
        g_autoptr(GPtrArray) models = folder_list(path_join(baseline_root(root), suite));
        FOR_EACH (const char, model, models)
            if (!baseline_files_settle(path_join(baseline_root(root), suite, model), is_committed,
                                       error))
                return false;
    }
    if (!is_committed)
        return true;
    return (unlink(commit_mark(root)) == 0 || fail_errno(error, "remove", commit_mark(root))) &&
           folder_sync(baseline_root(root), error);
}

FileLock *baselines_lock(const char *root, GError **error) {
    static const LockWait WAIT = {"Waiting for another accept to finish.", 600};
    g_autoptr(FileLock) lock =
        folder_make(baseline_root(root), error)
            ? file_lock_tidily(path_join(baseline_root(root), ".accept-lock"), &WAIT, error)
            : NULL;
    return lock && settle_all(root, error) ? g_steal_pointer(&lock) : NULL;
}

Run *baseline_load(const char *root, const SuiteInfo *suite, const char *model, GError **error) {
    const char *folder = baseline_folder(root, suite->name, model);
    bool is_changing = path_exists(commit_mark(root));
    g_autoptr(FileLock) lock = is_changing ? baselines_lock(root, error) : NULL;
    if (is_changing && !lock)
        return NULL;
    // An accept may replace the files between the reading of one and of the next.
    Run *baseline = load_or_start(folder, NULL);
    baseline = baseline ? baseline : load_or_start(folder, error);
    if (baseline)
        run_adopt_names(baseline, suite);
    return baseline;
}

static void drop_unused_environments(Run *baseline) {
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    FOR_EACH (Result, row, baseline->results)
        g_hash_table_add(used, (char *)row->environment);
    for (guint i = baseline->environments->len; i-- > 0;)
        if (!g_hash_table_contains(used, ((Environment *)baseline->environments->pdata[i])->id))
            g_ptr_array_remove_index(baseline->environments, i);
}

// A few kernels are synced one by one. For many that would take minutes, and the whole file system
// is.
static bool sync_kernels(const char *folder, GError **error) {
    enum { FEW = 500 };
    const char *kernels = path_join(folder, "kernels");
    g_autoptr(GPtrArray) names = folder_list(kernels);
    bool are_few = names->len <= FEW;
    g_ptr_array_set_size(names, are_few ? (gint)names->len : 1);
    FOR_EACH (const char, name, names) {
        int descriptor = open(path_join(kernels, name), O_RDONLY | O_CLOEXEC);
        bool synced = (descriptor >= 0 && (are_few ? fsync : syncfs)(descriptor) == 0) ||
                      fail_errno(error, "write", kernels);
        if (descriptor >= 0)
            close(descriptor);
        if (!synced)
            return false;
    }
    return true;
}

static bool stage(Run *baseline, const char *kernels_from, GHashTable *new_kernels,
                  GError **error) {
    g_autoptr(GHashTable) copied = g_hash_table_new(NULL, NULL);
    if (!folder_make(baseline->folder, error))
        return false;
    FOR_EACH (Result, row, baseline->results) {
        if (g_hash_table_contains(new_kernels, row->kernel) &&
            g_hash_table_add(copied, (char *)row->kernel) &&
            !kernels_copy(kernels_from, baseline->folder, row->kernel, error)) {
            g_prefix_error(error, "%s: the case '%s': ", kernels_from, row->key.id);
            return false;
        }
    }
    drop_unused_environments(baseline);
    case_rows_sort(baseline->results);
    return sync_kernels(baseline->folder, error) && baseline_files_stage(baseline, error) &&
           folder_sync(baseline->folder, error);
}

static void drop_unused_kernels(const Run *baseline) {
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    FOR_EACH (Result, row, baseline->results)
        if (row->kernel)
            g_hash_table_add(used, (char *)row->kernel);
    kernels_keep_only(baseline->folder, used);
}

// Removes the kernels and the folders that staging has added.
static void restore(const char *folder) {
    g_autoptr(Run) in_force = load_or_start(folder, NULL);
    if (in_force)
        drop_unused_kernels(in_force);
    if (in_force && !in_force->results->len) {
        rmdir(path_join(folder, "kernels"));
        rmdir(folder);
        rmdir(path_folder(folder));
    }
}

bool baselines_save(const char *root, GPtrArray *baselines, const char *kernels_from,
                    GHashTable *new_kernels, GError **error) {
    bool is_staged = true;
    FOR_EACH (Run, baseline, baselines)
        is_staged = is_staged && stage(baseline, kernels_from, new_kernels, error);
    if (!is_staged || !file_write_durably(commit_mark(root), "", 0, error)) {
        settle_all(root, NULL);
        FOR_EACH (Run, baseline, baselines)
            restore(baseline->folder);
        return false;
    }
    if (!folder_sync(baseline_root(root), error) || !settle_all(root, error)) {
        g_prefix_error(error,
                       "the accept is not complete, and the next run or accept will complete it: ");
        return false;
    }
    FOR_EACH (Run, baseline, baselines)
        drop_unused_kernels(baseline);
    return true;
}

Run *baseline_load_for(const char *path, const Run *run, GError **error) {
    if (path_exists(path_join(path, "manifest.json")) || !run->environments->len)
        return run_load(path, error);
    const char *model = run_first_environment(run)->model;
    g_autoptr(Run) found = empty_baseline(path);
    FOR_EACH (SuiteInfo, suite, run->suites) {
        bool is_suites_own = intern_take(g_path_get_basename(path)) == suite->name &&
                             !path_exists(path_join(path, suite->name));
        g_autoptr(Run) baseline = baseline_load(
            is_suites_own ? path_folder(path_absolute(path)) : path, suite, model, error);
        if (!baseline)
            return NULL;
        run_absorb(found, baseline);
    }
    return found->results->len ? g_steal_pointer(&found) : run_load(path, error);
}
