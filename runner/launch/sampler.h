// Takes samples on the device. Each is: restore state, flush the cache, an event, the launches, an
// event.
//
// A process makes one Sampler, and keeps it to its end.
#pragma once

#include "launch/action.h"
#include "launch/modules.h"

typedef struct Sampler Sampler;

typedef struct {
    Action *const *actions; // first those that restore state, then those that are timed
    unsigned untimed, timed;
} Sample;

// Samples are read back together, after one wait.
enum { MOST_SAMPLES_AT_ONCE = 256 };

// `code` is the harness's own kernels. It reads `flush_bytes` before each sample; zero leaves
// the cache warm.
Fault sampler_new(const DeviceInfo *device, Modules *modules, CodePlace code, size_t flush_bytes,
                  Sampler **made);

// The readings are in nanoseconds, and include what the events themselves take.
Fault sampler_take(Sampler *sampler, const Sample *samples, int count, double *readings);
