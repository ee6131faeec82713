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

Run *baseline_load(const char *root, const SuiteInfo *suite, const char *model, GError **error) {
    const char *folder = baseline_folder(root, suite->name, model);
    // An accept may replace the files between the reading of one and of the next.
    Run *baseline = load_or_start(folder, NULL);
    baseline = baseline ? baseline : load_or_start(folder, error);
    if (baseline)
        run_adopt_names(baseline, suite);
    return baseline;
}

FileLock *baseline_lock(const char *root, const char *suite, GError **error) {
    const char *folder = path_join(baseline_root(root), suite);
    return folder_make(folder, error)
               ? file_lock_tidily(path_join(folder, ".lock"),
                                  "Waiting for another accept to finish.", error)
               : NULL;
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

bool baseline_save(Run *baseline, const char *kernels_from, GHashTable *new_kernels,
                   GError **error) {
    g_autoptr(GHashTable) kernels = g_hash_table_new(NULL, NULL);
    if (!folder_make(baseline->folder, error))
        return false;
    FOR_EACH (Result, row, baseline->results) {
        if (row->kernel && g_hash_table_add(kernels, (char *)row->kernel) &&
            g_hash_table_contains(new_kernels, row->kernel) &&
            !kernels_copy(kernels_from, baseline->folder, row->kernel, error)) {
            g_prefix_error(error, "%s: the case '%s': ", kernels_from, row->key.id);
            return false;
        }
    }
    drop_unused_environments(baseline);
    case_rows_sort(baseline->results);
    if (!sync_kernels(baseline->folder, error) || !run_save(baseline, error))
        return false;
    kernels_keep_only(baseline->folder, kernels);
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
