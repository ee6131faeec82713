#include "pipeline/yardstick.h"

#include "pipeline/duel.h"

static bool time_yardstick(const Station *station, const PlannedCase *planned, const Result *result,
                           Timing *timing, GError **error) {
    Kernel kernel;
    if (!sweep_kernel(station->sweep, planned->yardstick_build, planned->yardstick_launch, &kernel,
                      error))
        return false;
    kernel.reader = planned->yardstick_reader;
    bool has_expected = planned->reference_build && kernel.signature == result->buffers;
    Check check = {has_expected ? CHECK_MATCHES : CHECK_DEFINES, planned->tolerance};
    Bout bout = {&planned->key, "first", rule_for_timing(sweep_allowance(station->sweep, planned)),
                 .new_check = {CHECK_MATCHES, planned->tolerance, !has_expected}};
    return rig_check(station->rig, &kernel, &(CheckRequest){check}, &(CheckReply){0}, error) &&
           time_alone(station, &bout, "yardstick", &kernel, timing, error);
}

bool yardstick_rate(const Station *station, const PlannedCase *planned, YardstickMemory *memory,
                    Result *result, GError **error) {
    if (!planned->yardstick)
        return true;
    if (memory->launch != planned->yardstick_launch) {
        Timing timing = {NAN};
        const char *fault = NULL;
        if (!time_yardstick(station, planned, result, &timing, error) &&
            !take_case_error(error, &fault))
            return false;
        *memory = (YardstickMemory){planned->yardstick_launch,
                                    fault ? intern_printf("%s: %s", planned->yardstick, fault)
                                          : planned->yardstick,
                                    timing.ns};
    }
    result->yardstick = memory->name;
    result->yardstick_ratio = memory->ns / result->time.ns;
    return true;
}
