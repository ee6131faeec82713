// Launches a kernel alone on poisoned outputs, and examines what it left. The examining is done on
// the device.
#pragma once

#include "model/tolerance.h"
#include "worker/guards.h"
#include "worker/instance.h"

typedef enum {
    CHECK_RUNS,    // it stays inside its buffers and leaves its inputs alone
    CHECK_DEFINES, // the same, and it writes all of its outputs, which become the expected ones
    CHECK_MATCHES, // the same, and its outputs are the expected ones
} CheckKind;

typedef struct {
    CheckKind kind;
    Tolerance tolerance;
    // The expected outputs are another kernel's and no reference's, so both may be off.
    bool against_kernel;
} Check;

typedef struct Checker Checker;

Checker *checker_new(Buffers *buffers, Guards *guards, GError **error);

// Fails the case as wrong, saying where and how. `earlier_launches` counts the kernel's earlier
// checks. The poison alternates with it, and after the first the workspaces stay as the kernel left
// them, as they do while it is timed.
bool checker_run(Checker *checker, const Instance *instance, const Check *check,
                 int earlier_launches, GError **error);

// Launches the kernel once on other inputs, with its workspaces poisoned. One that keeps results
// from launch to launch then fails its next check.
bool checker_launch_on_other_inputs(Checker *checker, const Instance *instance, GError **error);

// Of the outputs that the last check passed; see model/output_sample.h.
bool checker_sample_output(Checker *checker, const Program *program, const Check *check,
                           GString *sample, GError **error);
