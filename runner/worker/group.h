// The kernels of one request, ready to launch on the same buffers.
//
// Start a Group as zeros, and call group_open. Call group_close afterwards, also if that failed.
#pragma once

#include "worker/instance.h"

typedef struct {
    Buffers *buffers;
    json_object *kernels;            // as the request has them
    GPtrArray *programs, *instances; // in the request's order
    GPtrArray *processes;            // that it uses
} Group;

// The kernels are as execute/worker_executor.c writes them. The order of loading decides where code
// lands, so a confirmation asks for it `backwards`.
bool group_open(Group *group, Buffers *buffers, json_object *kernels, guint copies, bool backwards,
                GError **error);

// Before a timing. A library's first call may load code and wait for the device, which a closed
// gate would stall.
bool group_wake_libraries(const Group *group, GError **error);
// Before a verdict on a cpu. Where code lands in a process can move its time by a few percent, so
// kernels that have a process get further ones, unless they take long to start or to run.
bool group_add_twins(Group *group, GError **error);

bool group_close(Group *group, GError **error);

// The kernels differ only in their workspaces, so this program names every buffer.
const Program *group_widest_program(const Group *group);
