// How a kernel is checked and sampled. Each kind of program has an Executor, and the pipeline
// reaches them all through the three execute_ functions.
//
// Hold the slot first. A case's error is the kernel's fault; any other ends the run.
#pragma once

#include "execute/device_slot.h"
#include "model/measurement.h"
#include "store/kernels.h"
#include "worker/check.h"
#include "worker/timing.h"

typedef struct {
    Check check;
    bool sample_output;
    bool twice; // for a kernel that no timing, with its later checks, will follow
    // For the first launch in a worker, to find a kernel that keeps its first results.
    bool after_other_inputs;
} CheckRequest;

// Texts are interned, and NULL where there is none.
typedef struct {
    const char *output_sample;
    const char *kernel_name; // what a library or a tool says that it launches
    const char *version;     // what a library says that it is
    // Of a kernel in a process of its own, with a line for each file that it has used.
    const char *libraries, *data_files;
    bool runs_programs;
} CheckReply;

typedef struct {
    const CaseKey *key;
    SideName side;
    Kernel kernel;
    Check check; // that it must pass after the timing; if zero, only inputs and guards are checked
} TimedKernel;

typedef struct {
    Stage stage;
    Goal goal;
    StopRule rule;
    const TimedKernel *kernels; // all of one executor
    guint count;
} TimingRequest;

typedef struct {
    // It works on no memory of perfsweep's. So only it can check its results, no baseline can keep
    // it, and it alternates only with its like.
    bool has_own_buffers;
    double budget_s; // unless --budget is given; NaN for the device's
    bool (*check)(DeviceSlot *slot, const Kernel *kernel, const CheckRequest *request,
                  CheckReply *reply, GError **error);
    // Gives a Measurement for each kernel, with its series, timer and conditions.
    GPtrArray *(*sample)(DeviceSlot *slot, const TimingRequest *request, GError **error);
} Executor;

const Executor *executor_of(ProgramKind kind);

bool execute_check(DeviceSlot *slot, const Kernel *kernel, const CheckRequest *request,
                   CheckReply *reply, GError **error);
// Makes this kernel's outputs the expected ones, unless they are.
bool execute_expect(DeviceSlot *slot, const Kernel *kernel, GError **error);
// Gives a Measurement for each kernel, in an array that the caller frees. Their samples wait in the
// slot.
GPtrArray *execute_timing(DeviceSlot *slot, const TimingRequest *request, GError **error);

// For the executors: takes over an array of Series.
GPtrArray *measurements_of(GPtrArray *series, Timer timer, Conditions conditions);
