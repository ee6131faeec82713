#include "build/pool.h"

#include "base/files.h"
#include "base/text.h"
#include "build/backend.h"
#include "build/builder.h"
#include "build/cache.h"
#include "build/step.h"
#include "code/code_object.h"
#include "store/kernels.h"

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
    GAsyncQueue *idle_builders;
    GMutex lock;
    GCond finished;
    GHashTable *tasks;      // by request
    GHashTable *keys;       // the same
    GHashTable *extractors; // the same
    guint done, serial;
    gint64 cache_limit;
    gssize stored_bytes;
};

static void task_free(void *data) {
    Task *task = data;
    g_free(task->build.log);
    g_clear_pointer(&task->build.resources, g_hash_table_unref);
    g_free(task);
}

static bool run_job(BuildPool *pool, json_object *job, Build *build, GError **error) {
    g_autoptr(Child) builder = g_async_queue_try_pop(pool->idle_builders);
    if (!builder && !(builder = child_start(BUILDER_ROLE, error)))
        return false;
    child_send(builder, job);
    ChildFault fault = {0};
    g_autoptr(json_object) reply = child_receive(builder, pool->target.timeout_s, &fault);
    const char *failure =
        reply ? json_get_text(reply, "error") : intern_printf("the compiler %s", fault.how);
    if (failure) {
        g_autofree char *output = child_output(builder);
        const char *line = reply ? text_error_line(output) : "";
        bool is_refusal = reply && json_get(job, "failure");
        build->status = fault.timed_out ? STATUS_TIMEOUT
                        : is_refusal    ? STATUS_INAPPLICABLE
                                        : STATUS_BUILD_FAILED;
        build->log = step_log(job, output, failure);
        fail(error, "%s", *line ? line : failure);
    }
    if (reply)
        g_async_queue_push(pool->idle_builders, g_steal_pointer(&builder));
    return !failure;
}

static GBytes *compile(BuildPool *pool, const Backend *backend, json_object *request, Build *build,
                       GError **error) {
    const char *folder = intern_printf("%s/%u", pool->scratch, g_atomic_int_add(&pool->serial, 1));
    const char *output = path_join(folder, "kernel.bin");
    g_autoptr(json_object) jobs =
        folder_make(folder, error) ? backend->jobs(&pool->toolchain, request, output, error) : NULL;
    g_autoptr(GBytes) code = NULL;
    for (size_t i = 0; i < json_length(jobs) && !*error; i++)
        run_job(pool, json_at(jobs, i), build, error);
    if (!*error && (!(code = file_read(output, NULL)) || !g_bytes_get_size(code)))
        fail(error, "the command succeeded but wrote nothing to {output}");
    path_remove(folder);
    return *error ? NULL : g_steal_pointer(&code);
}

const char *build_pool_key(BuildPool *pool, const char *request) {
    void *key;
    g_mutex_lock(&pool->lock);
    bool is_known = g_hash_table_lookup_extended(pool->keys, request, NULL, &key);
    g_mutex_unlock(&pool->lock);
    if (is_known)
        return key;
    g_autoptr(json_object) parsed = json_parse(request);
    key = (char *)backend_of(parsed)->key(&pool->toolchain, parsed);
    HOLD(&pool->lock);
    g_hash_table_insert(pool->keys, (char *)request, key);
    return key;
}

bool build_pool_has(BuildPool *pool, const char *request) {
    const char *key = build_pool_key(pool, request);
    return key && cache_has(key);
}

static GBytes *fetch_or_compile(BuildPool *pool, const char *text, Build *build, GError **error) {
    const char *key = build_pool_key(pool, text);
    GBytes *code = key ? cache_fetch(key) : NULL;
    if (code)
        return code;
    g_autoptr(json_object) request = json_parse(text);
    code = compile(pool, backend_of(request), request, build, error);
    // A file that was edited meanwhile must not leave new code under the old key.
    if (code && key && key == backend_of(request)->key(&pool->toolchain, request)) {
        cache_store(key, code);
        g_atomic_pointer_add(&pool->stored_bytes, (gssize)g_bytes_get_size(code));
    }
    return code;
}

static GBytes *extract(BuildPool *pool, const Hook *hook, GBytes *output, Build *build,
                       GError **error) {
    const char *path = intern_printf("%s/%u", pool->scratch, g_atomic_int_add(&pool->serial, 1));
    g_autoptr(json_object) launch =
        file_write(path, g_bytes_get_data(output, NULL), (gssize)g_bytes_get_size(output), error)
            ? hook->call(hook, path, error)
            : NULL;
    GBytes *code = launch ? file_read(path, error) : NULL;
    build->launch = launch ? intern(json_compact(launch)) : NULL;
    path_remove(path);
    return code;
}

// NULL with no error for a kernel that needs no build.
static GBytes *obtain_code(BuildPool *pool, const char *text, Build *build, GError **error) {
    g_autoptr(json_object) request = json_parse(text);
    g_autoptr(GBytes) output =
        backend_of(request)->jobs ? fetch_or_compile(pool, text, build, error) : NULL;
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
    build.out_of_space = blames_the_disk(error, build.log) || (code && error);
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
    pool->scratch = path_absolute(path_join(target->folder, "scratch"));
    pool->toolchain = (Toolchain){
        .kind = target->kind, .arch = target->arch, .headers = path_join(pool->scratch, "include")};
    pool->tasks = g_hash_table_new_full(NULL, NULL, NULL, task_free);
    pool->keys = g_hash_table_new(NULL, NULL);
    pool->extractors = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    pool->idle_builders = g_async_queue_new_full((GDestroyNotify)child_dismiss);
    Child *builder =
        cache_limit(&pool->cache_limit, error) ? child_start(BUILDER_ROLE, error) : NULL;
    if (!builder)
        return NULL;
    g_async_queue_push(pool->idle_builders, builder);
    if (!source_toolchain(&pool->toolchain, builder, error))
        return NULL;
    pool->threads = g_thread_pool_new(run_task, pool, target->jobs, true, error);
    return *error ? NULL : g_steal_pointer(&pool);
}

void build_pool_free(BuildPool *pool) {
    if (pool->threads)
        g_thread_pool_free(pool->threads, true, true);
    g_async_queue_unref(pool->idle_builders);
    g_hash_table_unref(pool->tasks);
    g_hash_table_unref(pool->keys);
    g_hash_table_unref(pool->extractors);
    if (pool->stored_bytes)
        cache_trim(pool->cache_limit, pool->stored_bytes);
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
