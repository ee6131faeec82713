#include "base/process.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void process_settle_environment(void) {
    // Git sets these for a hook. They override -C, and would aim a checkout at the user's index.
    const char *const *misleading = TEXTS(
        "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
        "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE",
        "GIT_PREFIX",
        // gnuplot fails on a terminal that it lacks, and gettext prefers LANGUAGE to the locale.
        "GNUTERM", "LANGUAGE");
    for (; *misleading; misleading++)
        g_unsetenv(*misleading);
    // Compilers' messages and tools' numbers are read back.
    g_setenv("LC_ALL", "C.UTF-8", true);
}

static GSpawnFlags spawn_flags(void) {
    return G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CLOEXEC_PIPES;
}

static bool check_status(const char *program, int status, const char *complaint, GError **error) {
    g_autoptr(GError) ending = NULL;
    if (g_spawn_check_wait_status(status, &ending))
        return true;
    return fail(error, "%s: %s", program, complaint && *complaint ? complaint : ending->message);
}

char *process_output(const char *folder, const char *const *argv, GError **error) {
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status;
    if (!g_spawn_sync(folder, (char **)argv, NULL, spawn_flags(), NULL, NULL, &output, &complaint,
                      &status, error) ||
        !check_status(argv[0], status, g_strstrip(complaint), error))
        return NULL;
    g_strstrip(output);
    return g_steal_pointer(&output);
}

GStrv environment_with(const char *const *changes) {
    GStrv environment = g_get_environ();
    for (; changes && *changes; changes++)
        environment = g_environ_setenv(environment, intern_until(*changes, "="),
                                       strchr(*changes, '=') + 1, true);
    return environment;
}

GStrv environment_change(const char *const *changes) {
    g_autoptr(GStrvBuilder) undoing = g_strv_builder_new();
    for (const char *const *each = changes; *each; each++) {
        const char *name = intern_until(*each, "="), *value = g_getenv(name);
        g_strv_builder_add(undoing, value ? intern_printf("%s=%s", name, value) : name);
    }
    for (; *changes; changes++) {
        if (strchr(*changes, '='))
            g_setenv(intern_until(*changes, "="), strchr(*changes, '=') + 1, true);
        else
            g_unsetenv(*changes);
    }
    return g_strv_builder_end(undoing);
}

typedef struct {
    int file;
    gint64 most_bytes;
    GPid pid;
    GAsyncQueue *ending;
} OutputLimit;

// Gives non-NULL if it ended the program.
static void *enforce_limit(void *data) {
    enum { LOOK_EVERY_US = 20000 };
    OutputLimit *limit = data;
    struct stat status;
    while (!g_async_queue_timeout_pop(limit->ending, LOOK_EVERY_US))
        if (fstat(limit->file, &status) == 0 && status.st_size > limit->most_bytes)
            return kill(limit->pid, SIGKILL) == 0 ? limit : NULL;
    return NULL;
}

static bool wait_within_limit(const char *program, GPid pid, int output, gint64 most_bytes,
                              GError **error) {
    g_autoptr(GAsyncQueue) ending = g_async_queue_new();
    OutputLimit limit = {output, most_bytes, pid, ending};
    GThread *guard = output >= 0 ? g_thread_new("output", enforce_limit, &limit) : NULL;
    // It is reaped only once the guard has gone, so that its number is not another's by then.
    TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)pid, &(siginfo_t){0}, WEXITED | WNOWAIT));
    g_async_queue_push(ending, &limit);
    bool was_ended = guard && g_thread_join(guard);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    if (was_ended)
        return fail(error, "%s printed more than the limit of %s", program,
                    intern_take(g_format_size_full((guint64)most_bytes, G_FORMAT_SIZE_IEC_UNITS)));
    return check_status(program, status, NULL, error);
}

bool process_run_redirected(const char *const *argv, const Redirection *to, GError **error) {
    int input = to->input ? open(to->input, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    int output = to->output ? open(to->output, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)
                            : dup(STDOUT_FILENO);
    GPid pid = 0;
    bool started = (input >= 0 && output >= 0)
                       ? g_spawn_async_with_fds(NULL, (char **)argv, NULL,
                                                spawn_flags() | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                                NULL, &pid, input, output, -1, error)
                       : fail_errno(error, "open", input < 0 ? to->input : to->output);
    bool succeeded = started && wait_within_limit(argv[0], pid, to->output ? output : -1,
                                                  to->most_output_bytes, error);
    close(input);
    close(output);
    return succeeded;
}
