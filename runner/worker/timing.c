#include "worker/timing.h"

#include "stats/racing.h"

// Differences below these come from where code and commands lie, whatever the timer's tick.
static const double GPU_FLOOR_NS = 200, CPU_FLOOR_NS = 10;

enum {
    // A batch is read back after one wait.
    BATCH_SAMPLES = 256,
    // Each run of this many launches has its own gate, so that the device works on one run while
    // the host queues the next, and no driver's queue fills up behind a closed gate.
    LAUNCHES_PER_GATE = 12,
    GATE_MS = 250,
    GATE_POLLS = 1 << 20,
    MOST_EXPIRIES = 4,
    CALIBRATION_ROUNDS = 90,
};

// On a cpu, neighbours and the branch predictor only ever add time, and how often they do depends
// on where the code lies. So a round there has MOST_TRIES launches, unless one takes long.
static const double SLOW_KERNEL_NS = 5e6;

// A batch is kept this short, so that the budget is noticed in time.
static const double BATCH_S = 0.05;
static const double WARM_UP_BUDGET_SHARE = 0.25;

typedef struct {
    unsigned posted, expired;
} Gate;

typedef struct {
    Timed *contender;
    guint copy;
    bool is_retry; // replaces the contender's last reading if it is shorter
} Sample;

struct Stopwatch {
    OpenDevice *device;
    Timer timer;
    void *events[BATCH_SAMPLES][2];
    bool flushes;
    DeviceLaunch flush, hold;
    Gate *gate; // NULL on a cpu, whose launches are not queued
    unsigned ticket;
    double totals[MOST_ROUNDS];
};

static DeviceError close_gate(Stopwatch *watch) {
    watch->hold.values[1].u32 = ++watch->ticket;
    return watch->gate ? watch->device->ops->launch(&watch->hold) : NULL;
}

static void open_gate(Stopwatch *watch) {
    if (watch->gate)
        __atomic_store_n(&watch->gate->posted, watch->ticket, __ATOMIC_SEQ_CST);
}

static DeviceError enqueue_sample(Stopwatch *watch, const Sample *sample, void *const events[2]) {
    const DeviceOps *ops = watch->device->ops;
    DeviceError failure = instance_restore(sample->contender->instance, ops);
    if (!failure && watch->flushes)
        failure = ops->launch(&watch->flush);
    if (!failure)
        failure = ops->record(events[0]);
    if (!failure)
        failure = instance_launch(sample->contender->instance, ops, sample->copy);
    return failure ? failure : ops->record(events[1]);
}

static DeviceError run_batch(Stopwatch *watch, const Sample *samples, int count) {
    DeviceError failure = NULL;
    for (int next = 0; next < count && !failure;) {
        failure = close_gate(watch);
        for (guint queued = 0; queued < LAUNCHES_PER_GATE && next < count && !failure; next++) {
            const Instance *instance = samples[next].contender->instance;
            failure = enqueue_sample(watch, &samples[next], watch->events[next]);
            queued += instance->restore_count + instance->launch_count + 1;
        }
        open_gate(watch);
    }
    return failure ? failure : watch->device->ops->synchronize();
}

// Behind a gate that gave up, the events may have timed the host's queueing. Such a batch is
// redone.
static bool take_samples(Stopwatch *watch, const Sample *samples, int count, GError **error) {
    for (int expiries = 0;; expiries++) {
        if (expiries == MOST_EXPIRIES)
            return fail_case(
                error, STATUS_TIMEOUT,
                "launches cannot be queued ahead of the device; "
                "a profiler or a setting such as CUDA_LAUNCH_BLOCKING makes each one wait");
        if (!device_ok(run_batch(watch, samples, count), error))
            return false;
        if (!watch->gate || !__atomic_exchange_n(&watch->gate->expired, 0, __ATOMIC_SEQ_CST))
            break;
    }
    for (int i = 0; i < count; i++) {
        double reading;
        if (!device_ok(
                watch->device->ops->elapsed(watch->events[i][0], watch->events[i][1], &reading),
                error))
            return false;
        Timed *contender = samples[i].contender;
        double ns = reading - watch->timer.overhead_ns;
        if (contender->launches)
            contender->launches[contender->launch_count++] = ns;
        if (samples[i].is_retry)
            contender->ns[contender->count - 1] = fmin(contender->ns[contender->count - 1], ns);
        else
            contender->ns[contender->count++] = ns;
    }
    return true;
}

static void shuffle(Timed **order, int size, GRand *random) {
    for (int i = size - 1; i > 0; i--) {
        int other = g_rand_int_range(random, 0, i + 1);
        Timed *moved = order[i];
        order[i] = order[other];
        order[other] = moved;
    }
}

static bool run_rounds(Stopwatch *watch, Timed *group, int size, int first_round, int rounds,
                       int tries, GError **error) {
    Sample batch[BATCH_SAMPLES];
    Timed *order[size];
    int running = 0;
    for (int i = 0; i < size; i++)
        if (!group[i].out)
            order[running++] = &group[i];
    int queued = 0;
    for (int turn = first_round * tries; turn < (first_round + rounds) * tries; turn++) {
        shuffle(order, running, watch->device->random);
        for (int i = 0; i < running; i++) {
            if (queued == BATCH_SAMPLES) {
                if (!take_samples(watch, batch, queued, error))
                    return false;
                queued = 0;
            }
            batch[queued++] = (Sample){order[i], (guint)turn, turn % tries > 0};
        }
    }
    return take_samples(watch, batch, queued, error);
}

static void drop_rounds(Timed *group, int size, int rounds, int tries) {
    for (Timed *each = group; each < group + size; each++) {
        each->count -= rounds;
        memmove(each->ns, each->ns + rounds, (size_t)each->count * sizeof(double));
        each->launch_count -= rounds * tries;
        memmove(each->launches, each->launches + (size_t)rounds * tries,
                (size_t)each->launch_count * sizeof(double));
    }
}

static Series series_of(const Timed *contender) {
    return (Series){contender->ns, contender->count, contender->launches, contender->launch_count};
}

// Looks at whole rounds, which say nothing of which kernel is faster: dropping some biases no
// verdict.
static bool group_is_warming(Stopwatch *watch, const Timed *group, int size) {
    for (int round = 0; round < group->count; round++) {
        watch->totals[round] = 0;
        for (int i = 0; i < size; i++)
            watch->totals[round] += group[i].ns[round] / size;
    }
    return still_warming(watch->totals, group->count, &watch->timer);
}

static bool race_is_over(const Stopwatch *watch, Timed *group, int size, const StopRule *rule,
                         double spent_s) {
    Contender runners[HEAT_SIZE];
    for (int i = 0; i < size; i++)
        runners[i] = (Contender){group[i].ns, group[i].count, group[i].out};
    bool is_over = race_cull(runners, size, &watch->timer, rule, spent_s);
    for (int i = 0; i < size; i++)
        group[i].out = runners[i].out;
    return is_over;
}

static bool goal_is_met(const Stopwatch *watch, const Timed *group, int size, Goal goal,
                        const StopRule *rule, double spent_s) {
    if (goal == GOAL_VERDICT) {
        Series before = series_of(&group[0]), after = series_of(&group[1]);
        Finding finding = examine_pair(&before, &after, &watch->timer, rule);
        return pair_is_settled(&finding, group->count, rule, spent_s);
    }
    for (int i = 0; i < size; i++) {
        Series series = series_of(&group[i]);
        if (!time_is_settled(&series, &watch->timer, rule, spent_s))
            return false;
    }
    return true;
}

// The first call of each loaded copy pays for its page faults. Slow kernels cannot notice that.
// Decides how many launches make one round.
static bool touch_copies(Stopwatch *watch, Timed *group, int size, int *tries, GError **error) {
    guint copies = group->instance->copy_count;
    *tries = copies > 1 ? MOST_TRIES : 1;
    for (guint copy = 1; copy < copies && *tries != 1; copy++) {
        if (!run_rounds(watch, group, size, (int)copy, 1, 1, error))
            return false;
        if (group[0].ns[0] > SLOW_KERNEL_NS || group[size - 1].ns[0] > SLOW_KERNEL_NS)
            *tries = 1;
        drop_rounds(group, size, 1, 1);
    }
    return true;
}

bool stopwatch_time(Stopwatch *watch, Timed *group, int size, Goal goal, const StopRule *rule,
                    GError **error) {
    double start = seconds_now(), warm_up_s = WARM_UP_BUDGET_SHARE * rule->budget_s;
    int tries;
    if (!touch_copies(watch, group, size, &tries, error))
        return false;
    double round_s = BATCH_S;
    bool is_race = goal == GOAL_HEAT || goal == GOAL_FINAL;
    for (int rounds = 0, look = goal == GOAL_HEAT ? 1 : FIRST_LOOK; rounds < MOST_ROUNDS;) {
        int batch = (int)CLAMP(BATCH_S / round_s, 1, look - rounds);
        double batch_start = seconds_now();
        if (!run_rounds(watch, group, size, rounds, batch, tries, error))
            return false;
        rounds += batch;
        round_s = fmax(seconds_now() - batch_start, 1e-6) / batch;
        double spent_s = seconds_now() - start;
        if (spent_s + round_s > rule->limit_s)
            break;
        if (rounds < look)
            continue;
        look = next_look(rounds);
        if (is_race) {
            if (race_is_over(watch, group, size, rule, spent_s))
                break;
        } else if (spent_s < warm_up_s && group_is_warming(watch, group, size)) {
            drop_rounds(group, size, group->count / 2, tries);
        } else if (group->count >= FIRST_LOOK &&
                   goal_is_met(watch, group, size, goal, rule, spent_s)) {
            break;
        }
    }
    return true;
}

static bool prepare_flush(Stopwatch *watch, size_t bytes, GError **error) {
    OpenDevice *device = watch->device;
    void *memory;
    watch->flushes = bytes > 0;
    // Random contents: untouched pages may all be one page, and constant ones may be compressed.
    return !watch->flushes ||
           (device_allocate(device, bytes, &memory, error) &&
            device_enqueue(
                device, SUPPORT_FILL, bytes / 4,
                ARGUMENTS(POINTER(memory), U64(bytes / 4), U32(TYPE_F32), U64(1), F64(-1), F64(2)),
                error) &&
            device_prepare_spread(device, &watch->flush, device->support[SUPPORT_FLUSH], bytes / 16,
                                  ARGUMENTS(POINTER(memory), U64(bytes), POINTER(memory)), error));
}

static bool prepare_gate(Stopwatch *watch, GError **error) {
    OpenDevice *device = watch->device;
    void *on_device;
    if (!device->ops->is_gpu)
        return true;
    if (!device_ok(device->ops->allocate_mapped(sizeof(Gate), (void **)&watch->gate, &on_device),
                   error))
        return false;
    *watch->gate = (Gate){0};
    guint64 cycles = (guint64)MAX(device->info.clock_mhz, 1000) * 1000 * GATE_MS;
    return device_prepare_spread(
        device, &watch->hold, device->support[SUPPORT_GATE], 0,
        ARGUMENTS(POINTER(on_device), U32(0), U64(cycles), U32(GATE_POLLS)), error);
}

static bool calibrate(Stopwatch *watch, double empty_kernel_ns, const Timer *known,
                      GError **error) {
    DeviceLaunch launch;
    Instance empty = {.launch_count = 1, .copy_count = 1, .launches = &launch};
    Timed reader = {.instance = &empty, .ns = watch->totals};
    // Launched once with no gate, in case the first launch makes the driver wait for the device.
    if (!device_prepare_spread(watch->device, &launch, watch->device->support[SUPPORT_EMPTY], 0,
                               NULL, 0, error) ||
        !device_ok(enqueue_sample(watch, &(Sample){.contender = &reader}, watch->events[0]),
                   error) ||
        !run_rounds(watch, &reader, 1, 0, FIRST_LOOK + (known ? 0 : CALIBRATION_ROUNDS), 1, error))
        return false;
    watch->timer =
        known ? *known
              : timer_from_readings(reader.ns + FIRST_LOOK, CALIBRATION_ROUNDS, empty_kernel_ns,
                                    watch->gate ? GPU_FLOOR_NS : CPU_FLOOR_NS);
    return true;
}

Stopwatch *stopwatch_new(OpenDevice *device, size_t flush_bytes, double empty_kernel_ns,
                         const Timer *known, GError **error) {
    g_autofree Stopwatch *watch = g_new0(Stopwatch, 1);
    watch->device = device;
    for (int i = 0; i < 2 * BATCH_SAMPLES; i++)
        if (!device_ok(device->ops->create_event(&watch->events[i / 2][i % 2]), error))
            return NULL;
    bool ready = prepare_flush(watch, flush_bytes, error) && prepare_gate(watch, error) &&
                 calibrate(watch, empty_kernel_ns, known, error);
    return ready ? g_steal_pointer(&watch) : NULL;
}

const Timer *stopwatch_timer(const Stopwatch *watch) {
    return &watch->timer;
}
