// A long-lived helper process: this program again, in a role, answering one line of JSON with
// another. Whatever can crash or hang (kernels, GPU runtimes, compilers) runs in one.
#pragma once

#include "base/json.h"

typedef struct Child Child;

// Why no answer came. The child is gone by then.
typedef struct {
    bool timed_out;
    const char *how; // "was killed by SIGSEGV (Segmentation fault)"
} ChildFault;

// The child and all that it starts end when this process does, however that happens. The changes
// are NAME=VALUE, and may be NULL.
Child *child_start(const char *role, const char *const *environment_changes, GError **error);
void child_stop(Child *child);
// The same, without waiting: a driver takes a tenth of a second to let go of a process.
void child_dismiss(Child *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_stop)

// A request is an object whose member "do" names the job.
json_object *child_request(const char *job);
void child_send(Child *child, json_object *request);
json_object *child_receive(Child *child, double timeout_s, ChildFault *fault);

// What the child has printed since the last request; only both ends of it, if it is long.
char *child_output(Child *child);

// A job fills in `reply`. If it fails, the reply's member "error" holds the message.
typedef struct {
    const char *name;
    bool (*run)(void *state, json_object *request, json_object *reply, GError **error);
} ChildJob;

// The child's main loop. `jobs` ends with a zeroed entry.
G_NORETURN void child_serve(const ChildJob *jobs, void *state);
