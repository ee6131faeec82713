// Everything that a run sets up before the first kernel: the device, the plans, the other sides.
#pragma once

#include "plan/across.h"
#include "store/run_folder.h"

typedef struct {
    const Settings *settings;
    double start_s, probe_s;
    Filter *filter;
    GPtrArray *devices; // DeviceFacts
    DeviceFacts device; // the first, which stands for their model
    GPtrArray *rigs;    // empty when nothing is to be launched
    Run *run;
    GMutex rows_lock;
    RunFolder *folder;
    Journal *journal;
    BuildPool *pool;
    GPtrArray *sweeps;
    Across across;
} Session;

// Every error here is bad input, and comes before anything is built or timed.
Session *session_open(const Settings *settings, GError **error);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

// An array of Station: the sweep on each rig, or on none where there is none.
GArray *session_stations(const Session *session, const Sweep *sweep);

// The next request to each device gets a fresh worker.
void session_retire_workers(const Session *session);

// Fails on a name that none of the suites has.
bool check_filter_names(const Filter *filter, GPtrArray *suites, GError **error);
// The same for --set. Call it once the suites have described their kernels, since one may read a
// parameter as late as that.
bool check_parameter_names(const Settings *settings, GPtrArray *suites, GError **error);
