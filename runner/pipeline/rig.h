// A device as the coordinator uses it: a worker process that is replaced whenever it fails.
// A CASE_ERROR is the kernel's fault. Any other error means that the device cannot be used.
#pragma once

#include "base/child.h"
#include "base/files.h"
#include "base/lock.h"
#include "measure/check.h"
#include "measure/timing.h"
#include "model/device_facts.h"
#include "store/evidence.h"
#include "store/kernels.h"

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
// What the library or tool that was last checked said that it launches; NULL if nothing.
const char *rig_kernel_name(const Rig *rig);
// What the worker printed during the request that last failed.
const char *rig_log(const Rig *rig);

void rig_set_mode(Rig *rig, const RigMode *mode);
// The next request gets a fresh worker.
void rig_retire_worker(Rig *rig);

// Keeps other perfsweep processes off the device.
FileLock *rig_lock(const Rig *rig, GError **error);

// Makes this kernel's outputs the expected ones, unless they are.
bool rig_expect(Rig *rig, const Kernel *reference, GError **error);
bool rig_check(Rig *rig, const Kernel *kernel, CheckKind kind, Tolerance tolerance, GError **error);

// Each kernel's samples, as GBytes of doubles.
GPtrArray *rig_time(Rig *rig, const Kernel *kernels, guint count, Goal goal, const StopRule *rule,
                    bool load_backwards, GError **error);
Series series_at(GPtrArray *samples, guint index);

json_object *rig_measure_peaks(Rig *rig, const char *code_path, GError **error);
