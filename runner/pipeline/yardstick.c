#include "pipeline/yardstick.h"

#include "pipeline/pairing.h"
#include "plan/case_kernels.h"

static bool time_yardstick(const Sweep *sweep, DeviceSlot *slot, const PlannedCase *planned,
                           const Result *result, Timing *time, GError **error) {
    TimedKernel timed = {&planned->key, SIDE_YARDSTICK};
    if (!built_kernel(sweep, SIDE_NEW, planned, &planned->yardstick, &timed.kernel, error))
        return false;
    bool has_expected =
        planned->reference.build && timed.kernel.program->signature == result->buffers;
    CheckRequest first = {{has_expected ? CHECK_MATCHES : CHECK_DEFINES, planned->tolerance}};
    timed.check = (Check){CHECK_MATCHES, planned->tolerance, .against_kernel = !has_expected};
    StopRule rule = rule_for_timing(sweep_allowance(sweep, planned, &planned->yardstick));
    return execute_check(slot, &timed.kernel, &first, &(CheckReply){0}, error) &&
           time_alone(slot, &timed, STAGE_FIRST, rule, time, error);
}

bool yardstick_rate(const Sweep *sweep, DeviceSlot *slot, const PlannedCase *planned,
                    YardstickMemory *memory, Result *result, GError **error) {
    if (!planned->yardstick.build)
        return true;
    if (memory->program != planned->yardstick.program) {
        Timing time = {NAN};
        const char *fault = NULL;
        if (!time_yardstick(sweep, slot, planned, result, &time, error) &&
            !take_case_error(error, &fault))
            return false;
        const char *name = fault ? intern_printf("%s: %s", planned->yardstick_name, fault)
                                 : planned->yardstick_name;
        *memory = (YardstickMemory){planned->yardstick.program, name, time.ns};
    }
    result->yardstick = memory->name;
    result->yardstick_ratio = memory->ns / result->time.ns;
    return true;
}
