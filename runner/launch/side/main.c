// A side's process: it runs one side's code on the worker's memory. worker/side_process.c is the
// other end.
//
// It is a program of its own, with no library but libc and libffi. In perfsweep itself, code that
// asked for zlib or SQLite would get the copy that perfsweep has loaded, and not its own.
#include "launch/launcher.h"
#include "launch/sampler.h"
#include "launch/side/cores.h"
#include "launch/side/private_code.h"
#include "launch/side/used_files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static Launcher launcher;
static Sampler *sampler;
static bool has_sampled; // since the last TASK_CLEAR
static int channel;
static int schedule = -1; // the kernel's account of this thread

static Fault attach(const Request *request) {
    const DeviceOps *ops = &perfsweep_device;
    if (request->names.size) {
        void *binding = dlopen(request->names.data, RTLD_LAZY | RTLD_LOCAL);
        ops = binding ? dlsym(binding, "perfsweep_device") : NULL;
    }
    if (!ops)
        return fault_of(FAULT_OF_DEVICE, "the device's libraries do not load: %s", dlerror());
    int count;
    PASS_ON_DEVICE(ops->count(&count));
    PASS_ON_DEVICE(ops->attach(request->index));
    launcher_start(&launcher, ops, request->list.data);
    if (!ops->is_gpu)
        schedule = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    used_files_start();
    return NO_FAULT;
}

// For a core, since the thread began.
static double waited_s(void) {
    char account[96] = "", *after_running;
    if (schedule < 0 || pread(schedule, account, sizeof account - 1, 0) <= 0)
        return 0;
    strtoull(account, &after_running, 10);
    return (double)strtoull(after_running, NULL, 10) / 1e9;
}

static Fault take_sample(const Request *request, Reply *reply) {
    if (!sampler)
        PASS_ON(sampler_new(&launcher.device, &launcher.support, (CodePlace){request->path.data},
                            request->bytes, &sampler));
    unsigned count = (unsigned)(request->list.size / sizeof(Action *));
    Sample sample = {request->list.data, request->untimed, count - request->untimed};
    if (!launcher.ops->is_gpu)
        cores_take(request->index);
    double waited_before_s = waited_s();
    for (int taken = 0; taken <= request->warm_ups; taken++)
        PASS_ON(sampler_take(sampler, &sample, 1, &reply->reading_ns));
    reply->waited_s = waited_s() - waited_before_s;
    if (!has_sampled && !launcher.ops->is_gpu)
        make_code_private();
    has_sampled = true;
    return NO_FAULT;
}

static Fault answer(const Request *request, Reply *reply) {
    switch (request->task) {
    case TASK_ATTACH:
        return attach(request);
    case TASK_SAMPLE:
        return take_sample(request, reply);
    case TASK_FILES:
        reply->libraries = part_of_text(used_libraries());
        reply->files = part_of_text(used_data_files());
        reply->runs_programs = has_run_programs();
        return NO_FAULT;
    case TASK_CLEAR:
        has_sampled = false;
        return launcher_do(&launcher, request, reply);
    default:
        return launcher_do(&launcher, request, reply);
    }
}

static void *watch_worker(void *unused) {
    cores_ignore_this_thread();
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    poll(&(struct pollfd){.fd = channel}, 1, -1);
    kill(0, SIGKILL);
    return unused;
}

int main(void) {
    // The channel arrives as stdin, which kernels must not read from.
    channel = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (channel < 0 || !freopen("/dev/null", "r", stdin))
        return EXIT_FAILURE;
    // The worker stops this group between its turns. It must wake to see that the worker has gone.
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGCONT);
    prctl(PR_SET_NAME, "perfsweep-side");
    pthread_t watcher;
    pthread_create(&watcher, NULL, watch_worker, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (getenv("PERFSWEEP_STORED_LIBRARIES"))
        unsetenv("LD_AUDIT");

    Request request;
    while (message_receive(channel, &request, sizeof request)) {
        Reply reply = {0};
        Fault fault = answer(&request, &reply);
        reply.fault = fault.kind;
        reply.message = part_of_text(fault.message);
        message_send(channel, &reply, sizeof reply);
    }
    kill(0, SIGKILL);
    return EXIT_FAILURE;
}
