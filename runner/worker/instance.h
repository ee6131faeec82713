// A kernel bound to the problem's buffers: everything that one sample enqueues, prepared, in the
// worker or in a side's process.
//
// Reserve the buffers first. The actions belong to that launcher, until it is cleared; group.h does
// both.
#pragma once

#include "launch/sampler.h"
#include "worker/buffers.h"
#include "worker/side_process.h"

typedef struct {
    const char *code_path;
    const char *folder; // whose kernels/ has the program's blobs
    SideProcess *process;
    guint copies;            // of the code, among which a timing rotates
    bool has_own_workspaces; // which no other kernel writes to
} Binding;

typedef struct {
    OpenDevice *device;
    SideProcess *process; // NULL in the worker
    const Program *program;
    guint restore_count, step_count, copy_count;
    GPtrArray *actions;                // for each copy: those that restore buffers, then the steps
    const char *kernel_name, *version; // what a library says; NULL if it does not
    GPtrArray
        *twins; // Instance: the same kernel in further processes, among which a timing rotates
} Instance;

// Fails the case as inapplicable if the device cannot launch it.
Instance *instance_new(Buffers *buffers, const Program *program, const Binding *binding,
                       GError **error);
void instance_free(Instance *instance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Instance, instance_free)

// `turn` chooses among the twins, and among the copies of the code.
Sample instance_sample(const Instance *instance, guint turn);
SideProcess *instance_process(const Instance *instance, guint turn);

// Launches it once, after all that the worker has queued, and waits for it.
bool instance_run(const Instance *instance, GError **error);
