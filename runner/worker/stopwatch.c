#include "worker/stopwatch.h"

#include <sched.h>

// Differences below these come from where code and commands lie, whatever the timer's tick.
static const double GPU_FLOOR_NS = 200, CPU_FLOOR_NS = 10;
enum { CALIBRATION_ROUNDS = 90 };
G_STATIC_ASSERT((int)MOST_TURNS_AT_ONCE <= (int)MOST_SAMPLES_AT_ONCE);

// A longer launch does not notice that a change of process has cooled the caches.
static const double SHORT_LAUNCH_NS = 1e6;
// A shorter one is run for this long before it is timed.
static const double WARM_UP_NS = 100e3;
enum { MOST_WARM_UPS = 128 };

typedef struct {
    const Stopwatch *stopwatch;
    Instance *const *instances;
    double waited_s, last_ns;
} Sampling;

static bool take_in_worker(void *context, const Turn *turns, int count, double *ns,
                           GError **error) {
    const Sampling *sampling = context;
    Sample samples[MOST_TURNS_AT_ONCE] = {0};
    for (int i = 0; i < count; i++)
        samples[i] = instance_sample(sampling->instances[turns[i].kernel], turns[i].number);
    if (!fault_ok(sampler_take(sampling->stopwatch->sampler, samples, count, ns), error))
        return false;
    for (int i = 0; i < count; i++)
        ns[i] -= sampling->stopwatch->timer.overhead_ns;
    return true;
}

// Their number varies, or a kernel whose every second launch is slow could be timed in its fast
// ones.
static int warm_ups_for(const Sampling *sampling) {
    bool is_cooled = !sampling->stopwatch->flush_bytes && sampling->last_ns < SHORT_LAUNCH_NS;
    int needed = (int)CLAMP(WARM_UP_NS / fmax(sampling->last_ns, 1), 1, MOST_WARM_UPS);
    return is_cooled ? needed + g_random_int_range(0, 2) : 0;
}

static bool take_in_processes(void *context, const Turn *turns, int count, double *ns,
                              GError **error) {
    Sampling *sampling = context;
    const Stopwatch *stopwatch = sampling->stopwatch;
    OpenDevice *device = stopwatch->device;
    // The worker sleeps during a turn, so its core is a free one.
    Request request = {
        .task = TASK_SAMPLE, .bytes = stopwatch->flush_bytes, .index = MAX(sched_getcpu(), 0)};
    request.path = part_of_text(device->support_path);
    if (!device_ok(device->ops->synchronize(), error))
        return false;
    for (int i = 0; i < count; i++) {
        const Instance *instance = sampling->instances[turns[i].kernel];
        Sample sample = instance_sample(instance, turns[i].number);
        request.list = (Part){sample.actions, (sample.untimed + sample.timed) * sizeof(Action *)};
        request.untimed = sample.untimed;
        request.warm_ups = warm_ups_for(sampling);
        Reply reply;
        if (!ask_launcher(device, instance_process(instance, turns[i].number), &request, &reply,
                          error))
            return false;
        ns[i] = sampling->last_ns = reply.reading_ns - stopwatch->timer.overhead_ns;
        sampling->waited_s += reply.waited_s;
    }
    return true;
}

GPtrArray *stopwatch_time(Stopwatch *stopwatch, GPtrArray *instances, guint copies, Goal goal,
                          const StopRule *rule, Circumstances *circumstances, GError **error) {
    Sampling sampling = {stopwatch, (Instance **)instances->pdata, .last_ns = SHORT_LAUNCH_NS};
    bool is_apart = sampling.instances[0]->process != NULL;
    SampleSource source = {is_apart ? take_in_processes : take_in_worker, &sampling,
                           stopwatch->timer, copies, .may_warm_up = true};
    conditions_reset(stopwatch->watch);
    double start_s = seconds_now();
    GPtrArray *samples = time_rounds(&source, (int)instances->len, goal, rule, error);
    circumstances->seconds = seconds_now() - start_s;
    circumstances->waited_s = is_apart ? sampling.waited_s : conditions_waited_s(stopwatch->watch);
    circumstances->conditions = conditions_seen(stopwatch->watch, circumstances->waited_s);
    return samples;
}

// The first few readings are of a device that has just woken.
static bool read_empty_kernel(Stopwatch *stopwatch, int count, double *readings, GError **error) {
    OpenDevice *device = stopwatch->device;
    Action *empty;
    if (!fault_ok(action_new_launch(device->ops, device->support[SUPPORT_EMPTY],
                                    shape_for_elements(&device->info, 0), (Arguments){0}, &empty),
                  error))
        return false;
    Sample samples[FIRST_LOOK + CALIBRATION_ROUNDS];
    for (int i = 0; i < count; i++)
        samples[i] = (Sample){&empty, .timed = 1};
    // Once with no gate, in case its first launch makes the driver wait for the device.
    bool has_read = device_ok(action_enqueue(device->ops, empty), error) &&
                    fault_ok(sampler_take(stopwatch->sampler, samples, count, readings), error);
    action_free(empty);
    return has_read;
}

bool stopwatch_start(Stopwatch *stopwatch, size_t flush_bytes, double empty_kernel_ns,
                     const Timer *known, GError **error) {
    OpenDevice *device = stopwatch->device;
    double readings[FIRST_LOOK + CALIBRATION_ROUNDS];
    stopwatch->flush_bytes = flush_bytes;
    if (!fault_ok(sampler_new(&device->info, &device->launcher.support,
                              (CodePlace){device->support_path}, flush_bytes, &stopwatch->sampler),
                  error) ||
        !read_empty_kernel(stopwatch, known ? FIRST_LOOK : FIRST_LOOK + CALIBRATION_ROUNDS,
                           readings, error))
        return false;
    double floor_ns = device->ops->is_gpu ? GPU_FLOOR_NS : CPU_FLOOR_NS;
    stopwatch->timer = known ? *known
                             : timer_from_readings(readings + FIRST_LOOK, CALIBRATION_ROUNDS,
                                                   empty_kernel_ns, floor_ns);
    return true;
}
