// A device as the coordinator uses it: a worker process that is replaced whenever it fails.
// A CASE_ERROR is the kernel's fault. Any other error means that the device cannot be used.
#pragma once

#include "base/child.h"
#include "base/files.h"
#include "base/lock.h"
#include "model/device_facts.h"
#include "store/evidence.h"
#include "store/kernels.h"
#include "worker/check.h"
#include "worker/timing.h"

typedef struct Rig Rig;

typedef struct {
    const char *support; // the path of the harness's own kernels
    bool timed;
    gint64 flush_bytes;
    double empty_kernel_ns, timeout_s;
} RigMode;

// Has a worker start on its context: the one that found the device, if that is given.
Rig *rig_new(const DeviceFacts *device, Child *worker);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

const DeviceFacts *rig_device(const Rig *rig);
// Valid once a worker has timed something.
const Timer *rig_timer(const Rig *rig);
// The time that went on waiting for workers to start and to end.
double rig_startup_s(const Rig *rig);
// The time spent in the timing loop.
double rig_timing_s(const Rig *rig);
// Whether the device was throttled or shared during the last timing; NULL if neither.
const char *rig_conditions(const Rig *rig);
// What the worker printed during the request that last failed.
const char *rig_log(const Rig *rig);

void rig_set_mode(Rig *rig, const RigMode *mode);
// Later workers start with these NAME=VALUE, which the caller keeps. NULL is none.
void rig_set_environment(Rig *rig, const char *const *changes);
// The next request gets a fresh worker.
void rig_retire_worker(Rig *rig);

// Keeps other perfsweep processes off the device.
FileLock *rig_lock(const Rig *rig, GError **error);

typedef struct {
    Check check;
    bool sample_output;
    bool twice; // for a kernel that no timing, with its later checks, will follow
    // For the first launch in a worker, to find a kernel that keeps its first results.
    bool after_other_inputs;
} CheckRequest;

typedef struct {
    const char *kernel_name; // what a library or a tool says that it launches
    const char *output_sample;
    bool has_other_output; // it failed, and only for what was in its outputs
} CheckReply;

bool rig_check(Rig *rig, const Kernel *kernel, const CheckRequest *request, CheckReply *reply,
               GError **error);
// Makes this kernel's outputs the expected ones, unless they are.
bool rig_expect(Rig *rig, const Kernel *kernel, GError **error);

typedef struct {
    const Kernel *kernels;
    guint count;
    Goal goal;
    StopRule rule;
    // What each kernel must pass after the timing. With NULL, only inputs and guards are checked.
    const Check *checks;
    bool load_backwards;
} TimingRequest;

// Gives a Series for each kernel.
GPtrArray *rig_time(Rig *rig, const TimingRequest *asked, GError **error);

json_object *rig_measure_peaks(Rig *rig, const char *code_path, GError **error);
