// The kernels of one request, ready to launch on the same buffers.
//
// Start a Group as zeros, and call group_open. Call group_close afterwards, also if that failed.
#pragma once

#include "worker/instance.h"

typedef struct {
    OpenDevice *device;
    GPtrArray *programs, *instances; // in the request's order
    GPtrArray *processes;            // that it uses
} Group;

// The kernels are as execute/worker_executor.c writes them. The order of loading decides where code
// lands, so a confirmation asks for it `backwards`.
bool group_open(Group *group, Buffers *buffers, json_object *kernels, guint copies, bool backwards,
                GError **error);
bool group_close(Group *group, GError **error);

// The kernels differ only in their workspaces, so this program names every buffer.
const Program *group_widest_program(const Group *group);
