// Whether a device was throttled or shared while it was timed. It only reads; no setting is
// changed.
#pragma once

#include "base/base.h"
#include "device/device.h"

// One cause of throttling at most, and perhaps CONDITION_SHARED too.
typedef enum {
    CONDITION_NONE,
    CONDITION_SHARED,
    THROTTLED_BY_HEAT = 2,
    THROTTLED_BY_POWER = 4,
    THROTTLED_BY_HARDWARE = 6,
    CONDITION_THROTTLED = 6, // a mask for those three
} Conditions;

// Such as "throttled (power); shared".
extern const char *const CONDITION_NAMES[];

typedef struct ConditionWatch ConditionWatch;

// A GPU is watched from a thread, so that asking its driver never delays a timing.
ConditionWatch *conditions_watch(const DeviceInfo *device);

// Adds to the number of the worker's children that are on the device, and so are no company.
void conditions_count_own_processes(int more);

void conditions_reset(ConditionWatch *watch);
// How long this thread has waited for a core since the reset. Zero on a GPU.
double conditions_waited_s(const ConditionWatch *watch);
// Since the reset. `waited_s` is how long the launches have waited for a core.
Conditions conditions_seen(ConditionWatch *watch, double waited_s);
