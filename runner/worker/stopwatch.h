// Feeds the timing loop with samples from the device, whether the kernels run in the worker or each
// in its side's process.
//
// The worker starts one, and keeps it to its end.
#pragma once

#include "device/conditions.h"
#include "worker/instance.h"
#include "worker/timing.h"

typedef struct {
    OpenDevice *device;
    Sampler *sampler;
    size_t flush_bytes;
    Timer timer;
    ConditionWatch *watch;
} Stopwatch;

// Reads `flush_bytes` before each sample; zero leaves the cache warm. Calibrates its timer, unless
// that is `known`.
bool stopwatch_start(Stopwatch *stopwatch, size_t flush_bytes, double empty_kernel_ns,
                     const Timer *known, GError **error);

// What else a timing has seen.
typedef struct {
    double seconds;
    double waited_s; // by the launches, for a core
    Conditions conditions;
} Circumstances;

// `instances` are all in the worker, or all in processes. Gives a Series for each, as time_rounds
// does.
GPtrArray *stopwatch_time(Stopwatch *stopwatch, GPtrArray *instances, guint copies, Goal goal,
                          const StopRule *rule, Circumstances *circumstances, GError **error);
