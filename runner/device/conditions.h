// Whether a device was throttled or shared while it was timed. It only reads; no setting is
// changed.
#pragma once

#include "base/base.h"
#include "device/device.h"

typedef struct Conditions Conditions;

// A GPU is watched from a thread, so that asking its driver never delays a timing.
Conditions *conditions_watch(const DeviceInfo *device);

void conditions_reset(Conditions *conditions);
// How long this thread has waited for a core since the reset. Zero on a GPU.
double conditions_waited_s(const Conditions *conditions);
// What was seen since the reset, such as "throttled (power); shared". NULL if nothing was.
const char *conditions_seen(Conditions *conditions);
