#include "execute/executor.h"

#include "execute/tool_executor.h"
#include "execute/worker_executor.h"
#include "store/evidence.h"

const Executor *executor_of(ProgramKind kind) {
    static const Executor *const EXECUTORS[] = {
        [PROGRAM_OF_STEPS] = &WORKER_EXECUTOR,
        [PROGRAM_OF_LIBRARY] = &WORKER_EXECUTOR,
        [PROGRAM_OF_TOOL] = &TOOL_EXECUTOR,
    };
    return EXECUTORS[kind];
}

// The same wrapper calls another library in another side's process.
static const char *name_of_outputs(const Kernel *kernel) {
    return kernel->process ? intern_printf("%s %s", kernel->id, kernel->process) : kernel->id;
}

bool execute_check(DeviceSlot *slot, const Kernel *kernel, const CheckRequest *request,
                   CheckReply *reply, GError **error) {
    const Executor *executor = executor_of(kernel->program->kind);
    *reply = (CheckReply){0};
    bool passed = executor->check(slot, kernel, request, reply, error);
    if (request->check.kind == CHECK_DEFINES && !executor->has_own_buffers)
        slot->worker->expected = passed ? name_of_outputs(kernel) : NULL;
    return passed;
}

bool execute_expect(DeviceSlot *slot, const Kernel *kernel, GError **error) {
    if (executor_of(kernel->program->kind)->has_own_buffers ||
        slot->worker->expected == name_of_outputs(kernel))
        return true;
    return execute_check(slot, kernel, &(CheckRequest){{CHECK_DEFINES}}, &(CheckReply){0}, error);
}

GPtrArray *measurements_of(GPtrArray *series, Timer timer, Conditions conditions) {
    GPtrArray *measurements = g_ptr_array_new_with_free_func((GDestroyNotify)measurement_free);
    FOR_EACH (Series, each, series)
        g_ptr_array_add(
            measurements,
            g_memdup2(&(Measurement){.series = each, .timer = timer, .conditions = conditions},
                      sizeof(Measurement)));
    g_ptr_array_set_free_func(series, NULL);
    g_ptr_array_unref(series);
    return measurements;
}

GPtrArray *execute_timing(DeviceSlot *slot, const TimingRequest *request, GError **error) {
    GPtrArray *measurements =
        executor_of(request->kernels->kernel.program->kind)->sample(slot, request, error);
    if (!measurements)
        return NULL;
    FOR_EACH (Measurement, each, measurements) {
        each->key = *request->kernels[each_index].key;
        each->side = request->kernels[each_index].side;
        each->stage = request->stage;
        each->time =
            timing_of(time_with_slow_launches(each->series, &each->timer, request->rule.threshold),
                      each->series->count);
        samples_append(slot->samples, each);
    }
    return measurements;
}
