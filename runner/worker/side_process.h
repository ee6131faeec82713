// The processes in which code runs that cannot share one. launch/side/main.c is their other end.
//
// A process lives on from case to case, and is stopped between its turns, with all of its threads
// and children. So it can take no core from the other side, and write to no buffer in that one's
// turn. If it dies, the worker ends in the same way, and takes the others with it.
#pragma once

#include "worker/open_device.h"

typedef struct SideProcess SideProcess;

typedef struct {
    const char *name;               // interned
    const char *const *environment; // NAME=VALUE
    const char *working_folder;     // NULL for the worker's
    const char *stored_libraries;   // as launch/side/stored_libraries.c takes them, or NULL
} ProcessNeeds;

// The process of that name, which is started if need be. It lasts until side_processes_trim at
// least.
SideProcess *side_process_for(OpenDevice *device, const ProcessNeeds *needs, GError **error);

// The longest that it has taken to load, create or launch anything.
double side_process_longest_turn_s(const SideProcess *process);

// Ends those that were used longest ago.
void side_processes_trim(void);

// With no process, the worker's own launcher answers. The reply's parts last until the next call.
bool ask_launcher(OpenDevice *device, SideProcess *process, const Request *request, Reply *reply,
                  GError **error);
