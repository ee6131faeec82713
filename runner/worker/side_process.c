#include "worker/side_process.h"

#include "base/files.h"
#include "base/process.h"
#include "device/conditions.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_KEPT = 32 };

struct SideProcess {
    const char *name;
    GPid pid; // of its group too
    int channel;
    double longest_turn_s;
};

static GQueue processes = G_QUEUE_INIT; // the latest first

// A path to a file that is compiled into the program. It serves this process and its children.
static const char *unpack(const char *resource, const char **path, GError **error) {
    if (*path)
        return *path;
    g_autoptr(GBytes) bytes = resource_bytes(resource);
    gsize size;
    const void *data = g_bytes_get_data(bytes, &size);
    int written = memfd_create(resource, MFD_CLOEXEC);
    // Linux runs no file that is open for writing.
    int file = written >= 0 && write(written, data, size) == (ssize_t)size
                   ? open(intern_printf("/proc/self/fd/%d", written), O_RDONLY | O_CLOEXEC)
                   : -1;
    if (file < 0)
        fail_errno(error, "unpack", resource);
    else
        *path = intern_printf("/proc/%d/fd/%d", getpid(), file);
    if (written >= 0)
        close(written);
    return *path;
}

static bool spawn(SideProcess *process, const ProcessNeeds *needs, GError **error) {
    static const char *program, *redirector;
    const char *stored_libraries = needs->stored_libraries;
    if (!unpack("side-process", &program, error) ||
        (stored_libraries && !unpack("stored-libraries.so", &redirector, error)))
        return false;
    g_auto(GStrv) environment = environment_with(needs->environment);
    if (stored_libraries) {
        environment = g_environ_setenv(environment, "LD_AUDIT", redirector, true);
        environment =
            g_environ_setenv(environment, "PERFSWEEP_STORED_LIBRARIES", stored_libraries, true);
    }
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(error, "start", "a side's process");
    process->channel = ends[0];
    const char *argv[] = {program, "perfsweep-side", NULL};
    GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    bool started = g_spawn_async_with_fds(needs->working_folder, (char **)argv, environment, flags,
                                          NULL, NULL, &process->pid, ends[1], -1, -1, error);
    close(ends[1]);
    return started;
}

// Gives how it ended.
static int end_process(const SideProcess *process) {
    int status = 0;
    kill(-process->pid, SIGKILL);
    kill(process->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    close(process->channel);
    return status;
}

// The coordinator then tells of it as of any kernel that has crashed.
G_NORETURN static void end_as_it_did(const SideProcess *process) {
    int status = end_process(process);
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
}

static void take_turn(const SideProcess *process, const Request *request, Reply *reply) {
    kill(-process->pid, SIGCONT);
    if (!message_send(process->channel, request, sizeof *request) ||
        !message_receive(process->channel, reply, sizeof *reply))
        end_as_it_did(process);
    kill(-process->pid, SIGSTOP);
    siginfo_t change = {0};
    TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)process->pid, &change, WSTOPPED | WEXITED | WNOWAIT));
    if (change.si_code != CLD_STOPPED)
        end_as_it_did(process);
}

bool ask_launcher(OpenDevice *device, SideProcess *process, const Request *request, Reply *reply,
                  GError **error) {
    *reply = (Reply){0};
    if (!process)
        return fault_ok(launcher_do(&device->launcher, request, reply), error);
    double start_s = seconds_now();
    take_turn(process, request, reply);
    process->longest_turn_s = fmax(process->longest_turn_s, seconds_now() - start_s);
    return fault_ok((Fault){reply->fault, reply->message.data}, error);
}

SideProcess *side_process_for(OpenDevice *device, const ProcessNeeds *needs, GError **error) {
    for (GList *link = processes.head; link; link = link->next) {
        if (((SideProcess *)link->data)->name == needs->name) {
            g_queue_unlink(&processes, link);
            g_queue_push_head_link(&processes, link);
            return link->data;
        }
    }
    SideProcess started = {needs->name};
    if (!spawn(&started, needs, error))
        return NULL;
    SideProcess *process = g_memdup2(&started, sizeof started);
    g_queue_push_head(&processes, process);
    conditions_count_own_processes(1);
    Request request = {.task = TASK_ATTACH, .index = device->index};
    request.names = part_of_text(device->binding_path);
    request.list = (Part){&device->info, sizeof device->info};
    return ask_launcher(device, process, &request, &(Reply){0}, error) ? process : NULL;
}

double side_process_longest_turn_s(const SideProcess *process) {
    return process->longest_turn_s;
}

void side_processes_trim(void) {
    while (processes.length > MOST_KEPT) {
        g_autofree SideProcess *process = g_queue_pop_tail(&processes);
        end_process(process);
        conditions_count_own_processes(-1);
    }
}
