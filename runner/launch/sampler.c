#include "launch/sampler.h"

enum {
    // Each run of this many launches has its own gate, so that the device works on one run while
    // the host queues the next, and no driver's queue fills up behind a closed gate.
    LAUNCHES_PER_GATE = 12,
    // For the same reason, the gate opens within a sample that has more launches than this.
    MOST_LAUNCHES_HELD = 512,
    GATE_MS = 250,
    GATE_POLLS = 1 << 20,
    MOST_EXPIRIES = 4,
    TICKET_ARGUMENT = 1,
    SLOWEST_CLOCK_MHZ = 1000,
    FLUSH_CHUNK_BYTES = 16,
};

// A kernel that waits for the host, so that the events never time the host's queueing.
typedef struct {
    unsigned posted, expired;
} Gate;

struct Sampler {
    const DeviceOps *ops;
    void *events[MOST_SAMPLES_AT_ONCE][2];
    Action *flush; // NULL for a warm cache
    Action *hold;
    Gate *gate; // NULL on a cpu, whose launches are not queued
    unsigned ticket;
};

static DeviceError close_gate(Sampler *sampler) {
    if (!sampler->gate)
        return NULL;
    sampler->ticket++;
    *(unsigned *)action_argument(sampler->hold, TICKET_ARGUMENT) = sampler->ticket;
    return action_enqueue(sampler->ops, sampler->hold);
}

static void open_gate(Sampler *sampler) {
    if (sampler->gate)
        __atomic_store_n(&sampler->gate->posted, sampler->ticket, __ATOMIC_SEQ_CST);
}

static DeviceError enqueue_actions(Sampler *sampler, const Sample *sample, unsigned from,
                                   unsigned to) {
    DeviceError failure = NULL;
    for (unsigned i = from; i < to && !failure; i++) {
        if (i == MOST_LAUNCHES_HELD)
            open_gate(sampler);
        failure = action_enqueue(sampler->ops, sample->actions[i]);
    }
    return failure;
}

static DeviceError enqueue_sample(Sampler *sampler, const Sample *sample, void *const events[2]) {
    const DeviceOps *ops = sampler->ops;
    DeviceError failure = enqueue_actions(sampler, sample, 0, sample->untimed);
    if (!failure && sampler->flush)
        failure = action_enqueue(ops, sampler->flush);
    if (!failure)
        failure = ops->record(events[0]);
    if (!failure)
        failure =
            enqueue_actions(sampler, sample, sample->untimed, sample->untimed + sample->timed);
    return failure ? failure : ops->record(events[1]);
}

static DeviceError run_batch(Sampler *sampler, const Sample *samples, int count) {
    DeviceError failure = NULL;
    for (int next = 0; next < count && !failure;) {
        failure = close_gate(sampler);
        for (unsigned queued = 0; queued < LAUNCHES_PER_GATE && next < count && !failure; next++) {
            failure = enqueue_sample(sampler, &samples[next], sampler->events[next]);
            queued += samples[next].untimed + samples[next].timed + 1;
        }
        open_gate(sampler);
    }
    return failure ? failure : sampler->ops->synchronize();
}

static bool gate_gave_up(Sampler *sampler) {
    return sampler->gate && __atomic_exchange_n(&sampler->gate->expired, 0, __ATOMIC_SEQ_CST);
}

// Behind a gate that gave up, the events may have timed the host's queueing. Such a batch is
// redone.
Fault sampler_take(Sampler *sampler, const Sample *samples, int count, double *readings) {
    for (int expiries = 0; expiries < MOST_EXPIRIES; expiries++) {
        PASS_ON_DEVICE(run_batch(sampler, samples, count));
        if (gate_gave_up(sampler))
            continue;
        for (int i = 0; i < count; i++)
            PASS_ON_DEVICE(
                sampler->ops->elapsed(sampler->events[i][0], sampler->events[i][1], &readings[i]));
        return NO_FAULT;
    }
    return fault_of(FAULT_TIMEOUT,
                    "launches cannot be queued ahead of the device; "
                    "a profiler or a setting such as CUDA_LAUNCH_BLOCKING makes each one wait");
}

typedef struct {
    const DeviceInfo *device;
    Modules *modules;
    CodePlace code;
} Support;

static Fault support_action(Support support, const char *entry, uint64_t elements,
                            Arguments arguments, Action **action) {
    DeviceFunction function;
    PASS_ON(modules_find(support.modules, support.code, entry, &function));
    return action_new_launch(support.modules->ops, function,
                             shape_for_elements(support.device, elements), arguments, action);
}

static Fault prepare_flush(Sampler *sampler, Support support, size_t bytes) {
    void *memory;
    PASS_ON_DEVICE(sampler->ops->allocate(bytes, &memory));
    if (!memory)
        return fault_of(FAULT_INAPPLICABLE,
                        "out of memory: the device has no room to flush its cache");
    // Random contents: untouched pages may all be one page, and constant ones may be compressed.
    size_t count = bytes / sizeof(float);
    Action *fill;
    PASS_ON(support_action(
        support, "ps_fill", count,
        ARGUMENTS(POINTER(memory), U64(count), U32(TYPE_F32), U64(1), F64(-1), F64(2)), &fill));
    DeviceError failure = action_enqueue(sampler->ops, fill);
    action_free(fill);
    PASS_ON_DEVICE(failure);
    return support_action(support, "ps_flush", bytes / FLUSH_CHUNK_BYTES,
                          ARGUMENTS(POINTER(memory), U64(bytes), POINTER(memory)), &sampler->flush);
}

static Fault prepare_gate(Sampler *sampler, Support support) {
    void *on_device;
    PASS_ON_DEVICE(
        sampler->ops->allocate_mapped(sizeof(Gate), (void **)&sampler->gate, &on_device));
    *sampler->gate = (Gate){0};
    int clock_mhz = support.device->clock_mhz > SLOWEST_CLOCK_MHZ ? support.device->clock_mhz
                                                                  : SLOWEST_CLOCK_MHZ;
    uint64_t cycles = (uint64_t)clock_mhz * 1000 * GATE_MS;
    return support_action(support, "ps_gate", 0,
                          ARGUMENTS(POINTER(on_device), U32(0), U64(cycles), U32(GATE_POLLS)),
                          &sampler->hold);
}

Fault sampler_new(const DeviceInfo *device, Modules *modules, CodePlace code, size_t flush_bytes,
                  Sampler **made) {
    Sampler *sampler = *made = allocate_or_abort(sizeof(Sampler));
    Support support = {device, modules, code};
    sampler->ops = modules->ops;
    for (int i = 0; i < 2 * MOST_SAMPLES_AT_ONCE; i++)
        PASS_ON_DEVICE(sampler->ops->create_event(&sampler->events[i / 2][i % 2]));
    if (flush_bytes)
        PASS_ON(prepare_flush(sampler, support, flush_bytes));
    if (sampler->ops->is_gpu)
        PASS_ON(prepare_gate(sampler, support));
    // Once with no gate, in case a first launch makes the driver wait for the device.
    PASS_ON_DEVICE(enqueue_sample(sampler, &(Sample){0}, sampler->events[0]));
    return fault_of_device(sampler->ops->synchronize());
}
