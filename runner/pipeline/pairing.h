// An old result and a new one, on their way to a verdict. Cases, problems' best configs and
// confirmations all go this way.
//
// Hold the slot. Call pairing_start, then pairing_choose_method, pairing_time and pairing_judge. A
// Pairing is a plain value, and owns nothing.
#pragma once

#include "judge/verdict.h"
#include "plan/sweep.h"

typedef struct {
    const Sweep *sweep;
    DeviceSlot *slot;
    SideRow rows[SIDE_COUNT];
    TimedKernel kernels[SIDE_COUNT]; // the old one only while the method is METHOD_PAIRED
    Method method;
    const char *why_stored;

    // Of the last timing.
    Timing times[SIDE_COUNT];
    Finding finding;
    Conditions conditions;
    double resolution_ns;
} Pairing;

// `key` is what is compared: a case or a problem. `old` may be NULL.
Pairing pairing_start(const Sweep *sweep, DeviceSlot *slot, const CaseKey *key, const Result *old,
                      const Result *fresh, const Kernel *new_kernel);

// Fetches the old kernel, where they can be paired.
bool pairing_choose_method(Pairing *pairing, GError **error);
// Moves a case's error of the old kernel into the reason for using its stored time. Any other error
// stays, and gives false.
bool pairing_fall_back(Pairing *pairing, GError **error);

// Alternates the two kernels if they are paired, and else times the new one alone.
bool pairing_time(Pairing *pairing, Stage stage, StopRule rule, GError **error);
// By the method. judge_by_status comes first.
void pairing_judge(const Pairing *pairing, Comparison *comparison);

bool time_alone(DeviceSlot *slot, const TimedKernel *kernel, Stage stage, StopRule rule,
                Timing *time, GError **error);

// A kernel that ran once and fails now cannot be trusted either way, so the comparison is broken.
// Any error but the case's own stays, and gives false.
bool absorb_later_fault(Comparison *comparison, GError **error);
