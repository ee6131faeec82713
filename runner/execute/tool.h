// The `command` backend's kernels: tools that time themselves. Each sample is a fresh process.
#pragma once

#include "store/kernels.h"
#include "worker/timing.h"

typedef struct {
    int device;
    double timeout_s;
    const char *kernel_name; // what the last run said that it launched, or NULL
    char **log;              // replaced by the output of a run that fails
} ToolSite;

// A failure of the tool is a CASE_ERROR.
bool tool_run(ToolSite *site, const Kernel *kernel, double *ns, GError **error);

// As rig_time does. The kernels take turns in a random order.
GPtrArray *tool_time(ToolSite *site, const Kernel *kernels, guint count, Goal goal,
                     const StopRule *rule, GError **error);
