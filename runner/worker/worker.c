#include "worker/worker.h"

#include "base/child.h"
#include "device/registry.h"
#include "worker/identify.h"
#include "worker/later_checks.h"
#include "worker/peaks.h"

const Field TIMER_FIELDS[] = {
    FIELD(Timer, overhead_ns, NUMBER),
    FIELD(Timer, tick_ns, NUMBER),
    FIELD(Timer, resolution_ns, NUMBER),
    {0},
};

const Field STOP_RULE_FIELDS[] = {
    FIELD(StopRule, threshold, NUMBER),        FIELD(StopRule, risk, NUMBER),
    FIELD(StopRule, precision, NUMBER),        FIELD(StopRule, budget_s, NUMBER),
    FIELD(StopRule, limit_s, NUMBER),          FIELD(StopRule, is_glance, FLAG),
    FIELD(StopRule, least_rounds, INTEGER),    FIELD(StopRule, most_rounds, INTEGER),
    FIELD(StopRule, patience_rounds, INTEGER), {0},
};

const Field CHECK_FIELDS[] = {
    CHOICE(Check, kind, ((const char *const[]){"runs", "defines", "matches", NULL})),
    FIELD(Check, against_kernel, FLAG),
    TOLERANCE_FIELDS(Check),
    {0},
};

typedef struct {
    OpenDevice device;
    Buffers buffers;
    Guards *guards;
    Checker *checker;
    Stopwatch stopwatch;
} Worker;

static bool load_binding(Worker *worker, json_object *request, int *count, GError **error) {
    if (!worker->device.ops)
        worker->device.ops = device_load(device_kind_named(json_get_text(request, "kind")), error);
    return worker->device.ops && device_ok(worker->device.ops->count(count), error);
}

static bool list_devices(void *state, json_object *request, json_object *reply, GError **error) {
    Worker *worker = state;
    int count;
    if (!load_binding(worker, request, &count, error))
        return false;
    json_object *devices = json_add_array(reply, "devices");
    for (int index = 0; index < count; index++) {
        DeviceInfo info = {0};
        if (!device_ok(worker->device.ops->describe(index, &info), error))
            return false;
        DeviceFacts facts = identify_device(json_get_text(request, "kind"), index, &info);
        json_object_array_add(devices, fields_to_json(DEVICE_FACTS_FIELDS, &facts));
    }
    return count > 0 || fail(error, "the runtime sees no device");
}

static bool attach(void *state, json_object *request, json_object *reply G_GNUC_UNUSED,
                   GError **error) {
    Worker *worker = state;
    OpenDevice *device = &worker->device;
    int count;
    device->index = (int)json_get_integer(request, "index");
    device->binding_path = device_module_path(device_kind_named(json_get_text(request, "kind")));
    if (!load_binding(worker, request, &count, error) ||
        !device_ok(device->ops->describe(device->index, &device->info), error))
        return false;
    worker->stopwatch.watch = conditions_watch(&device->info);
    launcher_start(&device->launcher, device->ops, &device->info);
    return device_ok(device->ops->attach(device->index), error);
}

static bool set_up(void *state, json_object *request, json_object *reply, GError **error) {
    Worker *worker = state;
    if (!device_load_support(&worker->device, json_get_text(request, "support"), error))
        return false;
    worker->guards = guards_new(&worker->buffers, error);
    worker->checker = worker->guards ? checker_new(&worker->buffers, worker->guards, error) : NULL;
    if (!worker->checker || !json_get(request, "flush_bytes"))
        return worker->checker;
    Timer known;
    fields_from_json(TIMER_FIELDS, &known, json_get(request, "timer"));
    if (!stopwatch_start(&worker->stopwatch, (size_t)json_get_integer(request, "flush_bytes"),
                         json_get_number(request, "empty_kernel_ns"),
                         isnan(known.tick_ns) ? NULL : &known, error))
        return false;
    json_set(reply, "timer", fields_to_json(TIMER_FIELDS, &worker->stopwatch.timer));
    return true;
}

static bool find_peaks(void *state, json_object *request, json_object *reply, GError **error) {
    Worker *worker = state;
    return measure_peaks(&worker->stopwatch, json_get_text(request, "code"), reply, error);
}

// A request about kernels, while it is answered.
typedef struct {
    Worker *worker;
    json_object *request, *reply;
    guint copies;
    Group group;
} Job;

// A failure that is the case's own goes back with its status, and the worker stays.
static bool do_with_group(Job job, bool (*work)(Job *job, GError **error), GError **error) {
    bool succeeded = group_open(&job.group, &job.worker->buffers, json_get(job.request, "kernels"),
                                job.copies, json_get_integer(job.request, "backwards"), error) &&
                     work(&job, error);
    if (succeeded)
        return group_close(&job.group, error);
    if (is_case_error(*error) && group_close(&job.group, NULL)) {
        json_set_text(job.reply, "status", STATUS_NAMES[(*error)->code]);
        json_set_integer(job.reply, "has_other_output", evidence_of(*error)->has_other_output);
    }
    return false;
}

static Check check_asked_of(json_object *request, guint kernel) {
    Check check;
    fields_from_json(CHECK_FIELDS, &check,
                     json_get(json_at(json_get(request, "kernels"), kernel), "check"));
    return check;
}

static bool tell_of_instance(const Instance *instance, json_object *reply, GError **error) {
    json_set_text(reply, "kernel_name", instance->kernel_name);
    json_set_text(reply, "version", instance->version);
    if (!instance->process)
        return true;
    Reply used;
    if (!ask_launcher(instance->device, instance->process, &(Request){.task = TASK_FILES}, &used,
                      error))
        return false;
    json_set_text(reply, "libraries", used.libraries.data);
    json_set_text(reply, "data_files", used.files.data);
    json_set_integer(reply, "runs_programs", used.runs_programs);
    return true;
}

static bool check_only_kernel(Job *job, GError **error) {
    Checker *checker = job->worker->checker;
    const Instance *instance = job->group.instances->pdata[0];
    Check check = check_asked_of(job->request, 0);
    bool starts_on_other_inputs = json_get_integer(job->request, "after_other_inputs") &&
                                  instance->program->kind != PROGRAM_OF_LIBRARY;
    if (starts_on_other_inputs && !checker_launch_on_other_inputs(checker, instance, error))
        return false;
    if (!checker_run(checker, instance, &check, 0, error) ||
        !tell_of_instance(instance, job->reply, error))
        return false;
    g_autoptr(GString) sample = g_string_new(NULL);
    if (json_get_integer(job->request, "sample_output") &&
        !checker_sample_output(checker, instance->program, &check, sample, error))
        return false;
    json_set_text(job->reply, "output_sample", sample->len ? sample->str : NULL);
    if (!json_get_integer(job->request, "twice"))
        return true;
    if (check.kind == CHECK_DEFINES)
        check = (Check){CHECK_MATCHES, check.tolerance, .against_kernel = true};
    bool holds = checker_run(checker, instance, &check, 1, error);
    g_prefix_error(error, "on its second launch: ");
    return holds;
}

static bool check_kernel(void *state, json_object *request, json_object *reply, GError **error) {
    return do_with_group((Job){state, request, reply, .copies = 1}, check_only_kernel, error);
}

// As raw bytes, so that the coordinator judges exactly the numbers that stopped the loop.
static void add_samples(json_object *reply, GPtrArray *samples) {
    json_object *list = json_add_array(reply, "samples");
    FOR_EACH (const Series, series, samples) {
        g_autofree char *encoded = g_base64_encode((const guchar *)series->launches,
                                                   (gsize)series->launch_count * sizeof(double));
        json_object_array_add(list, json_object_new_string(encoded));
    }
    const Series *first = samples->pdata[0];
    json_set_integer(reply, "tries", first->launch_count / first->count);
}

static bool time_and_check(Job *job, GError **error) {
    Worker *worker = job->worker;
    Group *group = &job->group;
    Goal goal = (Goal)json_get_integer(job->request, "goal");
    if (!guards_arm(worker->guards, group_widest_program(group), true, error) ||
        !group_wake_libraries(group, error))
        return false;
    if (goal == GOAL_VERDICT && !worker->device.ops->is_gpu && !group_add_twins(group, error))
        return false;
    StopRule rule;
    fields_from_json(STOP_RULE_FIELDS, &rule, json_get(job->request, "rule"));
    Circumstances seen;
    g_autoptr(GPtrArray) samples = stopwatch_time(&worker->stopwatch, group->instances, job->copies,
                                                  goal, &rule, &seen, error);
    if (!samples)
        return false;
    json_set_number(job->reply, "seconds", seen.seconds);
    json_set_number(job->reply, "waited_s", seen.waited_s);
    json_set_integer(job->reply, "conditions", seen.conditions);
    add_samples(job->reply, samples);

    g_autofree Check *checks = g_new(Check, samples->len);
    for (guint i = 0; i < samples->len; i++)
        checks[i] = check_asked_of(job->request, i);
    bool holds = check_after_timing(worker->checker, worker->guards, group, checks, &rule,
                                    seen.seconds, error);
    g_prefix_error(error, "after it was timed: ");
    return holds;
}

static guint copies_for(const Worker *worker, Goal goal) {
    enum { HEAT_COPIES = 2 };
    if (worker->device.ops->is_gpu)
        return 1;
    return goal == GOAL_HEAT ? HEAT_COPIES : CPU_COPIES;
}

static bool time_kernels(void *state, json_object *request, json_object *reply, GError **error) {
    guint copies = copies_for(state, (Goal)json_get_integer(request, "goal"));
    return do_with_group((Job){state, request, reply, copies}, time_and_check, error);
}

void worker_main(void) {
    static const ChildJob jobs[] = {
        {"list", list_devices},
        {"attach", attach},
        {"set up", set_up},
        {"peaks", find_peaks},
        {"check", check_kernel},
        {"time", time_kernels},
        {0},
    };
    static Worker worker;
    worker.buffers.device = &worker.device;
    worker.stopwatch.device = &worker.device;
    child_serve(jobs, &worker);
}
