#include "build/pool.h"

#include "base/checkout.h"
#include "base/files.h"
#include "build/backend.h"
#include "build/builder.h"
#include "build/builders.h"
#include "build/cache.h"
#include "build/reads.h"
#include "build/watch.h"
#include "code/code_object.h"
#include "model/device_facts.h"
#include "store/kernels.h"
#include "store/run_folder.h"

#include <errno.h>

typedef struct {
    Build build;
    const char *request;
    bool done;
} Task;

struct BuildPool {
    BuildTarget target;
    Toolchain toolchain;
    const char *scratch;
    GThreadPool *threads;
    Builders *builders;
    Cache cache;
    Memo old_side_files; // the lists of files that were found to be the old side's own
    GMutex lock;
    GCond finished;
    GHashTable *tasks;      // by request
    GHashTable *extractors; // the same
    guint done, serial;
    gint64 cache_limit;
};

static void task_free(void *data) {
    Task *task = data;
    g_free(task->build.log);
    g_clear_pointer(&task->build.resources, g_hash_table_unref);
    g_free(task);
}

// With `reads`, the build is watched.
static GBytes *compile_once(BuildPool *pool, json_object *request, GString *reads, Build *build,
                            bool *is_in_doubt, GError **error) {
    const char *folder = intern_printf("%s/%u", pool->scratch, g_atomic_int_add(&pool->serial, 1));
    const char *output = path_join(folder, "kernel.bin");
    g_autoptr(json_object) jobs =
        folder_make(folder, error)
            ? backend_of(request)->jobs(&pool->toolchain, request, output, error)
            : NULL;
    for (size_t i = 0; i < json_length(jobs) && json_get(request, "environment"); i++)
        json_set(json_at(jobs, i), "environment",
                 json_object_get(json_get(request, "environment")));
    bool ran = jobs && builders_run(pool->builders, jobs, reads, build, error);
    g_autoptr(GBytes) code = ran ? file_read(output, NULL) : NULL;
    if (ran && (!code || !g_bytes_get_size(code)))
        fail(error, "the command succeeded but wrote nothing to {output}");
    *is_in_doubt = jobs && !ran && reads && build->status != STATUS_TIMEOUT &&
                   builders_doubt_watching(pool->builders, jobs);
    path_remove(folder);
    return *error ? NULL : g_steal_pointer(&code);
}

static GBytes *compile(BuildPool *pool, json_object *request, GString *reads, Build *build,
                       GError **error) {
    bool is_in_doubt;
    GBytes *code = compile_once(pool, request, reads, build, &is_in_doubt, error);
    if (!is_in_doubt)
        return code;
    g_clear_error(error);
    g_string_append_printf(reads, "%c\t\n", TOUCH_UNKNOWN);
    return compile_once(pool, request, NULL, build, &is_in_doubt, error);
}

bool build_pool_has(BuildPool *pool, const char *text) {
    g_autoptr(json_object) request = json_parse(text);
    const char *key = backend_of(request)->key(&pool->toolchain, request), *files;
    g_autoptr(GBytes) code =
        key ? cache_find(&pool->cache, key, request_folder(request), &files) : NULL;
    return code;
}

static GBytes *fetch_or_compile(BuildPool *pool, json_object *request, Build *build,
                                GError **error) {
    const Backend *backend = backend_of(request);
    const char *key = backend->key(&pool->toolchain, request), *folder = request_folder(request);
    GBytes *code = key ? cache_find(&pool->cache, key, folder, &build->files) : NULL;
    if (code)
        return code;
    // The program's own kernels read nothing of the user's.
    bool is_watched =
        ((key || pool->target.must_know_files) && folder) || json_get(request, "checkout");
    g_autoptr(GString) reads = is_watched ? g_string_new(NULL) : NULL;
    code = compile(pool, request, reads, build, error);
    if (!code) {
        build->missed = reads ? watch_missed(reads->str) : NULL;
        return NULL;
    }
    ReadsScope scope = {folder, pool->scratch,
                        .is_in_process =
                            backend == &SOURCE_BACKEND && key && kind_is_gpu(pool->target.kind)};
    build->files = reads ? reads_files_of_log(reads->str, scope) : NULL;
    const char *list = key && folder ? reads_list(reads->str, scope) : "";
    // A source that was edited meanwhile must not leave new code under the old key.
    if (key && list && key == backend->key(&pool->toolchain, request))
        cache_add(&pool->cache, key, list, code);
    return code;
}

// One case that lacks its old side would pass as added, so this ends the run.
static bool check_old_side(BuildPool *pool, json_object *request, Build *build, GError **error) {
    OldTree old = {json_get_text(request, "checkout"), json_get_text(request, "tree"),
                   json_get_text(request, "suite_home")};
    if (!old.checkout)
        return true;
    const char *source = json_get_text(request, "file");
    const char *files =
        intern_printf("%s\n%s", source ? source : "", build->files ? build->files : "");
    g_auto(GStrv) paths =
        memo_recall(&pool->old_side_files, files) ? NULL : g_strsplit(files, "\n", -1);
    for (char **path = paths; path && *path && !build->ends_the_run; path++)
        build->ends_the_run = **path && !old_tree_check_file(old, *path, error);
    return !build->ends_the_run && memo_keep(&pool->old_side_files, files, "");
}

static GBytes *extract(BuildPool *pool, const Hook *hook, GBytes *output, Build *build,
                       GError **error) {
    const char *path = intern_printf("%s/%u", pool->scratch, g_atomic_int_add(&pool->serial, 1));
    g_autoptr(json_object) launch =
        file_write(path, g_bytes_get_data(output, NULL), (gssize)g_bytes_get_size(output), error)
            ? hook->call(hook, path, error)
            : NULL;
    GBytes *code = launch ? file_read(path, error) : NULL;
    build->program = launch ? intern(json_compact(launch)) : NULL;
    path_remove(path);
    return code;
}

// NULL with no error for a kernel that needs no build.
static GBytes *obtain_code(BuildPool *pool, const char *text, Build *build, GError **error) {
    g_autoptr(json_object) request = json_parse(text);
    g_autoptr(GBytes) output =
        backend_of(request)->jobs ? fetch_or_compile(pool, request, build, error) : NULL;
    if (output && !check_old_side(pool, request, build, error))
        return NULL;
    const Hook *extractor = g_hash_table_lookup(pool->extractors, text);
    return output && extractor ? extract(pool, extractor, output, build, error)
                               : g_steal_pointer(&output);
}

// A compiler says so in its own words, so its log is searched too.
static bool blames_the_disk(const GError *error, const char *log) {
    const int codes[] = {ENOSPC, EDQUOT};
    for (size_t i = 0; error && i < G_N_ELEMENTS(codes); i++)
        if (strstr(error->message, g_strerror(codes[i])) ||
            (log && strstr(log, g_strerror(codes[i]))))
            return true;
    return false;
}

static void run_task(void *data, void *owner) {
    Task *task = data;
    BuildPool *pool = owner;
    Build build = {.status = STATUS_BUILD_FAILED};
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) code = obtain_code(pool, task->request, &build, &error);
    if (code) {
        build.digest = code_digest(code);
        build.self_contained = code_is_self_contained(code);
        build.resources = resources_read(code);
        build.path = kernels_put_code(pool->target.folder, build.digest, code, &error);
    }
    build.status = error ? build.status : STATUS_BUILT;
    build.ends_the_run |= blames_the_disk(error, build.log) || (code && error);
    build.note = error ? intern(error->message) : NULL;

    HOLD(&pool->lock);
    task->build = build;
    task->done = true;
    pool->done++;
    g_cond_broadcast(&pool->finished);
}

BuildPool *build_pool_new(const BuildTarget *target, GError **error) {
    g_autoptr(BuildPool) pool = g_new0(BuildPool, 1);
    pool->target = *target;
    pool->scratch = path_absolute(path_join(target->folder, RUN_SCRATCH));
    pool->toolchain = (Toolchain){
        .kind = target->kind, .arch = target->arch, .headers = path_join(pool->scratch, "include")};
    pool->tasks = g_hash_table_new_full(NULL, NULL, NULL, task_free);
    pool->extractors = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Child *builder =
        cache_limit(&pool->cache_limit, error) ? child_start(BUILDER_ROLE, NULL, error) : NULL;
    if (!builder)
        return NULL;
    pool->builders = builders_new(builder, target->timeout_s);
    if (!source_toolchain(&pool->toolchain, builder, error))
        return NULL;
    pool->threads = g_thread_pool_new(run_task, pool, target->jobs, true, error);
    return *error ? NULL : g_steal_pointer(&pool);
}

void build_pool_free(BuildPool *pool) {
    if (pool->threads)
        g_thread_pool_free(pool->threads, true, true);
    g_clear_pointer(&pool->builders, builders_free);
    g_hash_table_unref(pool->tasks);
    g_hash_table_unref(pool->extractors);
    cache_close(&pool->cache, pool->cache_limit);
    memo_clear(&pool->old_side_files);
    g_mutex_clear(&pool->lock);
    g_cond_clear(&pool->finished);
    path_remove(pool->scratch);
    g_free(pool);
}

const char *build_pool_compiler(const BuildPool *pool) {
    return pool->toolchain.version;
}

void build_pool_set_extractor(BuildPool *pool, const char *request, const Hook *hook) {
    g_hash_table_insert(pool->extractors, (char *)request, g_memdup2(hook, sizeof *hook));
}

static Task *task_for(BuildPool *pool, const char *request) {
    Task *task = g_hash_table_lookup(pool->tasks, request);
    if (!task) {
        task = g_new0(Task, 1);
        task->request = request;
        g_hash_table_insert(pool->tasks, (char *)request, task);
        g_thread_pool_push(pool->threads, task, NULL);
    }
    return task;
}

void build_pool_submit(BuildPool *pool, const char *request) {
    HOLD(&pool->lock);
    task_for(pool, request);
}

const Build *build_pool_wait(BuildPool *pool, const char *request) {
    HOLD(&pool->lock);
    Task *task = task_for(pool, request);
    if (!task->done)
        g_thread_pool_move_to_front(pool->threads, task);
    while (!task->done)
        g_cond_wait(&pool->finished, &pool->lock);
    return &task->build;
}

void build_pool_progress(BuildPool *pool, double seconds, guint *done, guint *total) {
    gint64 until = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    HOLD(&pool->lock);
    *total = g_hash_table_size(pool->tasks);
    while (pool->done < *total && g_cond_wait_until(&pool->finished, &pool->lock, until))
        continue;
    *done = pool->done;
}
