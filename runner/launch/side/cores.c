#include "launch/side/cores.h"

#include <dirent.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_int ignored_thread;

void cores_ignore_this_thread(void) {
    ignored_thread = gettid();
}

// To the first core from `wanted` on that the thread may use. Gives that core.
static int move_thread(pid_t thread, int wanted) {
    cpu_set_t allowed, one;
    if (sched_getaffinity(thread, sizeof allowed, &allowed) != 0)
        return wanted;
    int core = wanted % CPU_SETSIZE;
    while (!CPU_ISSET(core, &allowed))
        core = (core + 1) % CPU_SETSIZE;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    sched_setaffinity(thread, sizeof one, &one);
    sched_setaffinity(thread, sizeof allowed, &allowed);
    return core;
}

void cores_take(int core) {
    pid_t own = gettid();
    if (sched_getcpu() != core)
        core = move_thread(own, core);
    static DIR *threads;
    if (!threads)
        threads = opendir("/proc/self/task");
    if (!threads)
        return;
    rewinddir(threads);
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread && thread != own && thread != ignored_thread)
            core = move_thread(thread, core + 1);
    }
}
