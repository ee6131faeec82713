// The coordinator's end of a worker, the process that owns a device. The worker is replaced
// whenever it fails.
//
// Make a client, set its mode, and send it requests. A case's error is the kernel's fault. Any
// other means that the device cannot be used.
#pragma once

#include "base/child.h"
#include "model/case_error.h"
#include "model/device_facts.h"
#include "stats/estimate.h"

typedef struct {
    const char *support; // the path of the harness's own kernels
    bool timed;
    gint64 flush_bytes;
    double empty_kernel_ns, timeout_s;
} WorkerMode;

typedef struct {
    const DeviceFacts *device;
    WorkerMode mode;
    Child *process;
    enum { WORKER_UNATTACHED, WORKER_ATTACHING, WORKER_READY } state;
    Timer timer;      // once a worker has been set up to time
    double startup_s; // spent waiting for workers to start and to end
    double timing_s;  // spent in the timing loop
    // Of the present worker: what its buffers are laid out for, and whose outputs it expects.
    const char *signature, *expected;
} WorkerClient;

// Takes over `process`, the one that found the device, if that is given. The device must outlive
// it.
WorkerClient *worker_client_new(const DeviceFacts *device, Child *process);
void worker_client_free(WorkerClient *client);

void worker_set_mode(WorkerClient *client, const WorkerMode *mode);
// The next request gets a fresh worker.
void worker_retire(WorkerClient *client);

// Gives the reply, for the caller to free. A request that launches kernels is held to --timeout.
json_object *worker_ask(WorkerClient *client, json_object *request, GError **error);
