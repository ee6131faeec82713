#include "worker/worker.h"

#include "base/child.h"
#include "device/conditions.h"
#include "device/registry.h"
#include "worker/check.h"
#include "worker/identify.h"
#include "worker/peaks.h"

const Field TIMER_FIELDS[] = {
    FIELD(Timer, overhead_ns, NUMBER),
    FIELD(Timer, tick_ns, NUMBER),
    FIELD(Timer, resolution_ns, NUMBER),
    {0},
};

const Field STOP_RULE_FIELDS[] = {
    FIELD(StopRule, threshold, NUMBER),
    FIELD(StopRule, risk, NUMBER),
    FIELD(StopRule, precision, NUMBER),
    FIELD(StopRule, budget_s, NUMBER),
    FIELD(StopRule, limit_s, NUMBER),
    FIELD(StopRule, is_glance, FLAG),
    {0},
};

const Field CHECK_FIELDS[] = {
    CHOICE(Check, kind, ((const char *const[]){"runs", "defines", "matches", NULL})),
    FIELD(Check, against_kernel, FLAG),
    TOLERANCE_FIELDS(Check),
    {0},
};

// After a timing, a kernel is checked twice, and then more while that is cheap: a race may spoil
// only some launches. Cheap is a share of the timing, or of the budget.
enum { LEAST_LATER_CHECKS = 2, MOST_LATER_CHECKS = 24 };
static const double LATER_CHECKS_SHARE = 0.1, LATER_CHECKS_BUDGET_SHARE = 0.01;

typedef struct {
    OpenDevice device;
    Buffers buffers;
    Modules *modules;
    Modules *lasting; // never trimmed
    Guards *guards;
    Checker *checker;
    Stopwatch *stopwatch;
    Conditions *conditions;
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
    int count, index = (int)json_get_integer(request, "index");
    if (!load_binding(worker, request, &count, error) ||
        !device_ok(worker->device.ops->describe(index, &worker->device.info), error))
        return false;
    worker->conditions = conditions_watch(&worker->device.info);
    return device_ok(worker->device.ops->attach(index), error);
}

static bool set_up(void *state, json_object *request, json_object *reply, GError **error) {
    Worker *worker = state;
    void *support;
    if (!modules_load(worker->lasting, (CodePlace){json_get_text(request, "support")}, 0, &support,
                      error) ||
        !device_find_support(&worker->device, support, error))
        return false;
    worker->guards = guards_new(&worker->buffers, error);
    worker->checker = worker->guards ? checker_new(&worker->buffers, worker->guards, error) : NULL;
    if (!worker->checker || !json_get(request, "flush_bytes"))
        return worker->checker;
    Timer known;
    fields_from_json(TIMER_FIELDS, &known, json_get(request, "timer"));
    worker->stopwatch = stopwatch_new(
        &worker->device, (size_t)json_get_integer(request, "flush_bytes"),
        json_get_number(request, "empty_kernel_ns"), isnan(known.tick_ns) ? NULL : &known, error);
    if (worker->stopwatch)
        json_set(reply, "timer", fields_to_json(TIMER_FIELDS, stopwatch_timer(worker->stopwatch)));
    return worker->stopwatch;
}

static bool find_peaks(void *state, json_object *request, json_object *reply, GError **error) {
    Worker *worker = state;
    void *module;
    return modules_load(worker->modules, (CodePlace){json_get_text(request, "code")}, 0, &module,
                        error) &&
           measure_peaks(&worker->device, worker->stopwatch, module, reply, error);
}

// The kernels of a request, ready to launch.
typedef struct {
    GPtrArray *records, *instances;
} Group;

static void group_clear(Group *lineup) {
    g_ptr_array_unref(lineup->records);
    g_ptr_array_unref(lineup->instances);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Group, group_clear)

static bool line_up(Worker *worker, json_object *request, guint copies, Group *lineup,
                    GError **error) {
    json_object *kernels = json_get(request, "kernels");
    lineup->records = g_ptr_array_new_with_free_func((GDestroyNotify)launch_record_free);
    lineup->instances = g_ptr_array_new_with_free_func((GDestroyNotify)instance_free);
    if (!modules_trim(worker->modules, error))
        return false;
    for (size_t i = 0; i < json_length(kernels); i++) {
        LaunchRecord *record = launch_record_parse(
            json_object_get_string(json_get(json_at(kernels, i), "launch")), error);
        if (!record)
            return false;
        g_ptr_array_add(lineup->records, record);
        if (!buffers_reserve(&worker->buffers, record, error))
            return false;
    }
    // The order of loading decides where code lands, so a confirmation reverses it.
    bool backwards = json_get_integer(request, "backwards");
    for (guint done = 0, count = lineup->records->len; done < count; done++) {
        guint i = backwards ? count - 1 - done : done;
        Instance *instance = instance_new(&worker->buffers, worker->modules,
                                          json_get_text(json_at(kernels, i), "code"),
                                          lineup->records->pdata[i], copies, error);
        if (!instance)
            return false;
        g_ptr_array_insert(lineup->instances, backwards ? 0 : -1, instance);
    }
    return true;
}

// A failure that is the case's own goes back with its status.
static bool answer(bool succeeded, json_object *reply, GError **error) {
    if (!succeeded && (*error)->domain == CASE_ERROR)
        json_set_text(reply, "status", STATUS_NAMES[(*error)->code]);
    return succeeded;
}

static Check check_asked_of(json_object *request, guint kernel) {
    Check check;
    fields_from_json(CHECK_FIELDS, &check,
                     json_get(json_at(json_get(request, "kernels"), kernel), "check"));
    return check;
}

static bool check_kernel(void *state, json_object *request, json_object *reply, GError **error) {
    Worker *worker = state;
    g_auto(Group) lineup = {0};
    if (!line_up(worker, request, 1, &lineup, error))
        return answer(false, reply, error);
    const Instance *instance = lineup.instances->pdata[0];
    const LaunchRecord *record = lineup.records->pdata[0];
    json_set_text(reply, "kernel_name",
                  instance->library ? library_kernel_name(instance->library) : NULL);
    Check check = check_asked_of(request, 0);
    bool starts_on_other_inputs =
        json_get_integer(request, "after_other_inputs") && !instance->library;
    if (starts_on_other_inputs &&
        !checker_launch_on_other_inputs(worker->checker, instance, record, error))
        return answer(false, reply, error);
    if (!checker_run(worker->checker, instance, record, &check, 0, error)) {
        json_set_integer(reply, "has_other_output", checker_found_other_output(worker->checker));
        return answer(false, reply, error);
    }
    g_autoptr(GString) sample = g_string_new(NULL);
    if (json_get_integer(request, "sample_output") &&
        !checker_sample_output(worker->checker, record, &check, sample, error))
        return false;
    json_set_text(reply, "output_sample", sample->len ? sample->str : NULL);
    if (!json_get_integer(request, "twice"))
        return true;
    if (check.kind == CHECK_DEFINES)
        check = (Check){CHECK_MATCHES, check.tolerance, .against_kernel = true};
    bool holds = checker_run(worker->checker, instance, record, &check, 1, error);
    g_prefix_error(error, "on its second launch: ");
    return answer(holds, reply, error);
}

// A library's first call may load code and wait for the device, which a closed gate would stall.
static bool wake_libraries(const Group *lineup, const DeviceOps *ops, GError **error) {
    FOR_EACH (Instance, instance, lineup->instances)
        if (instance->library && !(device_ok(instance_restore(instance, ops), error) &&
                                   device_ok(instance_launch(instance, ops, 0), error) &&
                                   device_ok(ops->synchronize(), error)))
            return false;
    return true;
}

// The kernels differ only in their workspaces, so this record names every buffer.
static const LaunchRecord *record_with_most_buffers(const Group *lineup) {
    const LaunchRecord *most = lineup->records->pdata[0];
    FOR_EACH (const LaunchRecord, record, lineup->records)
        most = record->buffer_count > most->buffer_count ? record : most;
    return most;
}

static bool check_repeatedly(Worker *worker, const Instance *instance, const LaunchRecord *record,
                             const Check *check, int least_checks, double spare_s, GError **error) {
    double until_s = seconds_now() + spare_s;
    for (int done = 0; done < MOST_LATER_CHECKS; done++) {
        if (done >= least_checks && seconds_now() > until_s)
            break;
        if (!checker_run(worker->checker, instance, record, check, done + 1, error))
            return false;
    }
    return true;
}

// Results that a workspace keeps from launch to launch are right only while the inputs stay.
static bool check_workspaces(Worker *worker, const Instance *instance, const LaunchRecord *record,
                             const Check *check, GError **error) {
    bool can_keep = false;
    for (guint i = 0; i < record->buffer_count; i++)
        can_keep |= record->buffers[i].role == ROLE_WORKSPACE &&
                    !buffer_needs_restoring(&record->buffers[i]);
    // A library may keep what it has made of its inputs, such as packed weights.
    if (!can_keep || instance->library)
        return true;
    bool holds = checker_launch_on_other_inputs(worker->checker, instance, record, error) &&
                 checker_run(worker->checker, instance, record, check, 1, error);
    g_prefix_error(error, "after a launch on other inputs: ");
    return holds;
}

// On the very instances that were timed, with all the state that they have gathered.
static bool check_after_timing(Worker *worker, json_object *request, const Group *lineup,
                               const StopRule *rule, double timing_s, GError **error) {
    const LaunchRecord *widest = record_with_most_buffers(lineup);
    if (!guards_inspect(worker->guards, widest, error) ||
        !guards_inspect_expected(worker->guards, widest, error))
        return false;
    bool is_very_slow = timing_s > rule->limit_s / 2;
    int least_checks = rule->is_glance || is_very_slow ? 1 : LEAST_LATER_CHECKS;
    double spare_s =
        fmax(LATER_CHECKS_SHARE * timing_s, LATER_CHECKS_BUDGET_SHARE * rule->budget_s);
    FOR_EACH (const Instance, instance, lineup->instances) {
        const LaunchRecord *record = lineup->records->pdata[instance_index];
        Check check = check_asked_of(request, instance_index);
        if (check.kind == CHECK_RUNS)
            continue;
        // The new kernel is the last. The old one passed all this when it was new.
        bool is_in_question = instance_index + 1 == lineup->instances->len && !rule->is_glance;
        if (!check_repeatedly(worker, instance, record, &check, least_checks,
                              is_in_question ? spare_s : -1, error))
            return false;
        if (is_in_question && !check_workspaces(worker, instance, record, &check, error))
            return false;
    }
    return true;
}

// As raw bytes, so that the coordinator judges exactly the numbers that stopped the loop.
static void add_samples(json_object *reply, const Timed *group, int size) {
    json_object *samples = json_add_array(reply, "samples");
    for (const Timed *each = group; each < group + size; each++) {
        g_autofree char *encoded = g_base64_encode((const guchar *)each->launches,
                                                   (gsize)each->launch_count * sizeof(double));
        json_object_array_add(samples, json_object_new_string(encoded));
    }
    json_set_integer(reply, "tries", group->launch_count / group->count);
}

static guint copies_for(const Worker *worker, Goal goal) {
    enum { HEAT_COPIES = 2 };
    if (worker->device.ops->is_gpu)
        return 1;
    return goal == GOAL_HEAT ? HEAT_COPIES : CPU_COPIES;
}

static bool time_group(void *state, json_object *request, json_object *reply, GError **error) {
    Worker *worker = state;
    g_auto(Group) lineup = {0};
    Goal goal = (Goal)json_get_integer(request, "goal");
    if (!line_up(worker, request, copies_for(worker, goal), &lineup, error) ||
        !guards_arm(worker->guards, record_with_most_buffers(&lineup), true, error) ||
        !wake_libraries(&lineup, worker->device.ops, error))
        return answer(false, reply, error);

    int size = (int)lineup.instances->len;
    g_autofree Timed *group = g_new(Timed, size);
    g_autofree double *ns = g_new(double, (gsize)size *MOST_ROUNDS);
    g_autofree double *launches = g_new(double, (gsize)size *MOST_TIMED_LAUNCHES);
    for (int i = 0; i < size; i++)
        group[i] = (Timed){lineup.instances->pdata[i], ns + (size_t)i * MOST_ROUNDS,
                           launches + (size_t)i * MOST_TIMED_LAUNCHES};
    StopRule rule;
    fields_from_json(STOP_RULE_FIELDS, &rule, json_get(request, "rule"));
    conditions_reset(worker->conditions);
    double start_s = seconds_now();
    if (!stopwatch_time(worker->stopwatch, group, size, goal, &rule, error))
        return answer(false, reply, error);
    double timing_s = seconds_now() - start_s;
    json_set_number(reply, "seconds", timing_s);
    json_set_number(reply, "waited_s", conditions_waited_s(worker->conditions));
    json_set_text(reply, "conditions", conditions_seen(worker->conditions));
    add_samples(reply, group, size);

    bool holds = check_after_timing(worker, request, &lineup, &rule, timing_s, error);
    g_prefix_error(error, "after it was timed: ");
    return answer(holds, reply, error);
}

void worker_main(void) {
    static const ChildJob jobs[] = {
        {"list", list_devices},
        {"attach", attach},
        {"set up", set_up},
        {"peaks", find_peaks},
        {"check", check_kernel},
        {"time", time_group},
        {0},
    };
    static Worker worker;
    worker.device.random = g_rand_new();
    worker.buffers.device = &worker.device;
    worker.modules = modules_new(&worker.device);
    worker.lasting = modules_new(&worker.device);
    child_serve(jobs, &worker);
}
