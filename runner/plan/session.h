// Everything that a run sets up before the first kernel: the devices, the folder, and each suite's
// sides with their plans.
//
// Open a session, give it to pipeline_run, save its run, and free it. It owns all that it names.
#pragma once

#include "plan/sweep.h"
#include "store/run_folder.h"

typedef struct {
    const Settings *settings;
    double start_s, probe_s;
    Filter *filter;
    GPtrArray *slots;              // DeviceSlot
    DeviceFacts device;            // the first, which stands for their model
    bool launches;                 // so that the slots have workers
    const Sweep *sweep_in_workers; // whose library the workers may have loaded
    Run *run;
    GMutex rows_lock;
    RunFolder *folder;
    Journal *journal;
    BuildPool *pool;
    GPtrArray *sweeps;
} Session;

// Every error here is bad input, and comes before anything is built or timed.
Session *session_open(const Settings *settings, GError **error);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

// Prepares the slots for a stage of the sweep.
void session_turn_to(Session *session, const Sweep *sweep, Progress *progress);

// The next request to each device gets a fresh worker.
void session_retire_workers(Session *session);

// Fails on a name that none of the suites has.
bool check_filter_names(const Filter *filter, GPtrArray *suites, GError **error);
// The same for the NAME=VALUE of an option. Call it once the suites have described their kernels,
// since one may read a parameter as late as that.
bool check_parameter_names(const char *option, const char *const *parameters, GPtrArray *suites,
                           GError **error);
