#include "base/child.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LIVENESS_MS = 200, CHUNK_BYTES = 1 << 16 };

struct Child {
    GPid pid; // zero once it has been reaped
    int channel;
    int output; // a pipe, which is emptied while we wait; -1 after its end
    GString *received, *printed;
};

Child *child_start(const char *role, const char *const *environment_changes, GError **error) {
    int ends[2], output[2];
    if (pipe2(output, O_CLOEXEC) != 0 || fcntl(output[0], F_SETFL, O_NONBLOCK) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        fail_errno(error, "start", role);
        return NULL;
    }
    g_autoptr(Child) child = g_new(Child, 1);
    *child = (Child){0, ends[0], output[0], g_string_new(NULL), g_string_new(NULL)};
    const char *argv[] = {"/proc/self/exe", "perfsweep", role, NULL};
    g_auto(GStrv) environment = environment_with(environment_changes);
    // Our descriptors close on exec. Saying so lets GLib use posix_spawn in place of a slow fork.
    GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    bool started = g_spawn_async_with_fds(NULL, (char **)argv, environment, flags, NULL, NULL,
                                          &child->pid, ends[1], output[1], output[1], error);
    close(ends[1]);
    close(output[1]);
    return started ? g_steal_pointer(&child) : NULL;
}

static void kill_all(const Child *child) {
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL);
}

static int reap(Child *child) {
    int status = 0;
    kill_all(child);
    TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0));
    child->pid = 0;
    return status;
}

void child_stop(Child *child) {
    if (child->pid)
        reap(child);
    close(child->channel);
    if (child->output >= 0)
        close(child->output);
    g_string_free(child->printed, true);
    g_string_free(child->received, true);
    g_free(child);
}

static void *reap_later(void *pid) {
    TEMP_FAILURE_RETRY(waitpid(GPOINTER_TO_INT(pid), NULL, 0));
    return NULL;
}

void child_dismiss(Child *child) {
    if (child->pid) {
        kill_all(child);
        g_thread_unref(g_thread_new("reaper", reap_later, GINT_TO_POINTER(child->pid)));
    }
    child->pid = 0;
    child_stop(child);
}

json_object *child_request(const char *job) {
    json_object *request = json_object_new_object();
    json_set_text(request, "do", job);
    return request;
}

// A peer that has gone is noticed by the next read.
static void send_line(int channel, json_object *message) {
    g_autofree char *line = g_strconcat(json_compact(message), "\n", NULL);
    for (size_t done = 0, size = strlen(line); done < size;) {
        ssize_t sent = TEMP_FAILURE_RETRY(send(channel, line + done, size - done, MSG_NOSIGNAL));
        if (sent < 0)
            return;
        done += (size_t)sent;
    }
}

// No more than the pipe holds, so that a child that never stops printing cannot keep us here.
static void read_output(Child *child) {
    char chunk[CHUNK_BYTES];
    ssize_t size =
        child->output < 0 ? -1 : TEMP_FAILURE_RETRY(read(child->output, chunk, sizeof chunk));
    if (size > 0)
        text_keep_ends(g_string_append_len(child->printed, chunk, size));
    if (size == 0) {
        close(child->output);
        child->output = -1;
    }
}

void child_send(Child *child, json_object *request) {
    read_output(child);
    g_string_truncate(child->printed, 0);
    send_line(child->channel, request);
}

static bool has_exited(const Child *child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid;
}

// False at the end of the stream. What a dead child started may hold the channel open.
static bool read_line(Child *child, double deadline) {
    GString *line = g_string_truncate(child->received, 0);
    while (line->len == 0 || line->str[line->len - 1] != '\n') {
        double left_ms = ceil((deadline - seconds_now()) * 1000);
        struct pollfd ends[] = {{child->channel, POLLIN}, {child->output, POLLIN}};
        poll(ends, G_N_ELEMENTS(ends), (int)CLAMP(left_ms, 0, LIVENESS_MS));
        if (ends[1].revents)
            read_output(child);
        if (!ends[0].revents) {
            if (left_ms <= 0 || has_exited(child))
                return false;
            continue;
        }
        char chunk[CHUNK_BYTES];
        ssize_t size = TEMP_FAILURE_RETRY(read(child->channel, chunk, sizeof chunk));
        if (size <= 0)
            return false;
        g_string_append_len(line, chunk, size);
    }
    return true;
}

json_object *child_receive(Child *child, double timeout_s, ChildFault *fault) {
    double deadline = seconds_now() + timeout_s;
    json_object *reply = read_line(child, deadline) ? json_parse(child->received->str) : NULL;
    if (reply)
        return reply;
    fault->timed_out = seconds_now() >= deadline;
    int status = reap(child);
    if (fault->timed_out)
        fault->how = intern_printf("did not finish in %g s (--timeout)", timeout_s);
    else if (WIFSIGNALED(status))
        fault->how = intern_printf("was killed by signal %d (%s)", WTERMSIG(status),
                                   g_strsignal(WTERMSIG(status)));
    else
        fault->how = intern_printf("exited with status %d", WEXITSTATUS(status));
    return NULL;
}

char *child_output(Child *child) {
    read_output(child);
    return g_utf8_make_valid(child->printed->str, (gssize)child->printed->len);
}

G_NORETURN static void end_process_group(void) {
    kill(-getpid(), SIGKILL);
    _exit(1);
}

// The channel closes however the parent ends, kill -9 included.
static void *watch_parent(void *channel) {
    struct pollfd hang_up = {.fd = GPOINTER_TO_INT(channel)};
    TEMP_FAILURE_RETRY(poll(&hang_up, 1, -1));
    end_process_group();
}

static void tie_to_parent(int channel) {
    setpgid(0, 0);
    g_thread_unref(g_thread_new("parent", watch_parent, GINT_TO_POINTER(channel)));
    prctl(PR_SET_NAME, "perfsweep");
    // A limit of one byte also stops dumps that are piped to a crash handler.
    setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1});
    setvbuf(stdout, NULL, _IOLBF, 0);
}

void child_serve(const ChildJob *jobs, void *state) {
    // The channel arrives as stdin, which kernels and compilers must not read from.
    int channel = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    tie_to_parent(channel);
    FILE *requests = freopen("/dev/null", "r", stdin) ? fdopen(channel, "r") : NULL;
    char *line = NULL;
    size_t capacity = 0;
    while (requests && getline(&line, &capacity, requests) > 0) {
        g_autoptr(json_object) request = json_parse(line);
        g_autoptr(json_object) reply = json_object_new_object();
        g_autoptr(GError) error = NULL;
        const ChildJob *job = jobs;
        while (job->name && g_strcmp0(job->name, json_get_text(request, "do")) != 0)
            job++;
        if (!job->name)
            break;
        if (!job->run(state, request, reply, &error))
            json_set_text(reply, "error", error->message);
        send_line(channel, reply);
    }
    end_process_group();
}
