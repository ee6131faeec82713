#include "base/process.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

void process_settle_environment(void) {
    // Git sets these for a hook. They override -C, and would aim a checkout at the user's index.
    const char *const *misleading = COMMAND(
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

bool process_run_redirected(const char *const *argv, const Redirection *to, GError **error) {
    g_auto(GStrv) environment = g_get_environ();
    for (const char *const *each = to->environment; *each; each++)
        environment =
            g_environ_setenv(environment, intern_until(*each, "="), strchr(*each, '=') + 1, true);
    int input = to->input ? open(to->input, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    int output = to->output ? open(to->output, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)
                            : dup(STDOUT_FILENO);
    GPid pid = 0;
    bool started = (input >= 0 && output >= 0)
                       ? g_spawn_async_with_fds(NULL, (char **)argv, environment,
                                                spawn_flags() | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                                NULL, &pid, input, output, -1, error)
                       : fail_errno(error, "open", input < 0 ? to->input : to->output);
    close(input);
    close(output);
    int status = 0;
    return started && TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) > 0 &&
           check_status(argv[0], status, NULL, error);
}
