#include "execute/worker_client.h"

#include "base/text.h"
#include "execute/tool.h"
#include "worker/worker.h"

// The harness's own work is not held to the user's --timeout.
static const double SET_UP_TIMEOUT_S = 300;

// The other run's turn is one case: a few checks and timings, each within its --timeout.
enum { TIMEOUTS_IN_A_TURN = 10 };

struct Rig {
    DeviceFacts device;
    RigMode mode;
    Child *worker;
    const char *const *environment;
    enum { UNATTACHED, ATTACHING, READY } state;
    Timer timer;
    const char *signature,
        *expected; // what the worker's buffers are laid out for, and whose outputs it holds
    double startup_s, timing_s;
    const char *conditions;
    bool found_other_output; // in the request that last failed
    char *log;
};

static void send_attach(Rig *rig) {
    g_autoptr(json_object) request = child_request("attach");
    json_set_text(request, "kind", rig->device.kind);
    json_set_integer(request, "index", rig->device.index);
    child_send(rig->worker, request);
    rig->state = ATTACHING;
}

Rig *rig_new(const DeviceFacts *device, Child *worker) {
    Rig *rig = g_memdup2(&(Rig){.device = *device, .worker = worker}, sizeof(Rig));
    rig->worker = worker ? worker : child_start(WORKER_ROLE, NULL, NULL);
    if (rig->worker)
        send_attach(rig);
    return rig;
}

void rig_retire_worker(Rig *rig) {
    double start = seconds_now();
    g_clear_pointer(&rig->worker, child_stop);
    rig->state = UNATTACHED;
    rig->signature = rig->expected = NULL;
    rig->startup_s += seconds_now() - start;
}

void rig_free(Rig *rig) {
    g_clear_pointer(&rig->worker, child_dismiss);
    g_free(rig->log);
    g_free(rig);
}

const DeviceFacts *rig_device(const Rig *rig) {
    return &rig->device;
}

const Timer *rig_timer(const Rig *rig) {
    return &rig->timer;
}

double rig_startup_s(const Rig *rig) {
    return rig->startup_s;
}

double rig_timing_s(const Rig *rig) {
    return rig->timing_s;
}

const char *rig_conditions(const Rig *rig) {
    return rig->conditions;
}

const char *rig_log(const Rig *rig) {
    return rig->log ? rig->log : "";
}

void rig_set_mode(Rig *rig, const RigMode *mode) {
    if (mode->timed != rig->mode.timed || mode->flush_bytes != rig->mode.flush_bytes) {
        rig->timer = (Timer){0};
        if (rig->state == READY)
            rig_retire_worker(rig);
    }
    rig->mode = *mode;
}

void rig_set_environment(Rig *rig, const char *const *changes) {
    if (changes != rig->environment)
        rig_retire_worker(rig);
    rig->environment = changes;
}

FileLock *rig_lock(const Rig *rig, GError **error) {
    // Not under TMPDIR, which differs between users and between jobs.
    const char *folder = g_getenv("PERFSWEEP_LOCK_DIR");
    const char *path =
        intern_printf("%s/perfsweep-%s.lock", folder ? folder : "/tmp", rig->device.unit);
    LockWait wait = {"Another perfsweep is using the device; taking turns with it.",
                     TIMEOUTS_IN_A_TURN * rig->mode.timeout_s};
    return file_lock(path, &wait, error);
}

// Turns every failure into a CASE_ERROR.
static json_object *receive(Rig *rig, double timeout_s, GError **error) {
    ChildFault fault;
    g_autoptr(json_object) reply = child_receive(rig->worker, timeout_s, &fault);
    const char *failure = reply ? json_get_text(reply, "error") : fault.how;
    if (!failure)
        return g_steal_pointer(&reply);
    g_free(rig->log);
    rig->log = child_output(rig->worker);
    rig->found_other_output = json_get_integer(reply, "has_other_output");
    int status = choice_index(STATUS_NAMES, json_get_text(reply, "status"));
    if (status < 0) {
        status = !reply && fault.timed_out ? STATUS_TIMEOUT : STATUS_CRASHED;
        rig_retire_worker(rig);
    }
    if (!reply && !fault.timed_out && *text_error_line(rig->log))
        failure = intern_printf("%s: %s", failure, text_error_line(rig->log));
    fail_case(error, (Status)status, "%s", failure);
    return NULL;
}

static json_object *set_up(Rig *rig, GError **error) {
    double start = seconds_now();
    if (!rig->worker && !(rig->worker = child_start(WORKER_ROLE, rig->environment, error)))
        return NULL;
    if (rig->state == UNATTACHED)
        send_attach(rig);
    g_autoptr(json_object) attached = receive(rig, SET_UP_TIMEOUT_S, error);
    rig->startup_s += seconds_now() - start;
    if (!attached)
        return NULL;
    g_autoptr(json_object) request = child_request("set up");
    json_set_text(request, "support", rig->mode.support);
    json_set_number(request, "empty_kernel_ns", rig->mode.empty_kernel_ns);
    // A replacement keeps the first calibration, so that all of a run's times have the same one.
    if (rig->timer.tick_ns > 0)
        json_set(request, "timer", fields_to_json(TIMER_FIELDS, &rig->timer));
    if (rig->mode.timed)
        json_set_integer(request, "flush_bytes", rig->mode.flush_bytes);
    child_send(rig->worker, request);
    return receive(rig, SET_UP_TIMEOUT_S, error);
}

static bool make_ready(Rig *rig, GError **error) {
    if (rig->state == READY)
        return true;
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_object) reply = set_up(rig, &failure);
    if (!reply) {
        rig_retire_worker(rig);
        return fail(error, "the worker for %s:%d did not start: %s", rig->device.kind,
                    (int)rig->device.index, failure->message);
    }
    fields_from_json(TIMER_FIELDS, &rig->timer, json_get(reply, "timer"));
    rig->state = READY;
    return true;
}

static json_object *call(Rig *rig, json_object *request, const Kernel *kernels, const Check *checks,
                         guint count, GError **error) {
    if (!make_ready(rig, error))
        return NULL;
    json_object *list = json_add_array(request, "kernels");
    for (guint i = 0; i < count; i++) {
        json_object *kernel = json_object_new_object();
        json_set_text(kernel, "code", kernels[i].path);
        json_set_text(kernel, "launch", kernels[i].launch);
        if (checks)
            json_set(kernel, "check", fields_to_json(CHECK_FIELDS, &checks[i]));
        json_object_array_add(list, kernel);
    }
    if (count && rig->signature != kernels->signature) {
        rig->signature = kernels->signature;
        rig->expected = NULL;
    }
    child_send(rig->worker, request);
    return receive(rig, count ? rig->mode.timeout_s : SET_UP_TIMEOUT_S, error);
}

static ToolSite tool_site(Rig *rig) {
    rig->conditions = NULL;
    return (ToolSite){(int)rig->device.index, rig->mode.timeout_s, NULL, &rig->log};
}

static bool check_in_worker(Rig *rig, const Kernel *kernel, const CheckRequest *asked,
                            CheckReply *found, GError **error) {
    g_autoptr(json_object) request = child_request("check");
    json_set_integer(request, "sample_output", asked->sample_output);
    json_set_integer(request, "twice", asked->twice);
    json_set_integer(request, "after_other_inputs", asked->after_other_inputs);
    g_autoptr(json_object) reply = call(rig, request, kernel, &asked->check, 1, error);
    *found = (CheckReply){json_get_text(reply, "kernel_name"),
                          json_get_text(reply, "output_sample"), !reply && rig->found_other_output};
    return reply;
}

static bool check_tool(Rig *rig, const Kernel *kernel, CheckReply *found, GError **error) {
    ToolSite site = tool_site(rig);
    bool ran = tool_run(&site, kernel, &(double){0}, error);
    *found = (CheckReply){.kernel_name = site.kernel_name};
    return ran;
}

bool rig_check(Rig *rig, const Kernel *kernel, const CheckRequest *request, CheckReply *reply,
               GError **error) {
    bool passed = kernel->reader.call ? check_tool(rig, kernel, reply, error)
                                      : check_in_worker(rig, kernel, request, reply, error);
    if (request->check.kind == CHECK_DEFINES)
        rig->expected = passed ? kernel->id : NULL;
    return passed;
}

bool rig_expect(Rig *rig, const Kernel *kernel, GError **error) {
    // A tool has its own buffers.
    if (rig->expected == kernel->id || kernel->reader.call)
        return true;
    return rig_check(rig, kernel, &(CheckRequest){{CHECK_DEFINES}}, &(CheckReply){0}, error);
}

GPtrArray *rig_time(Rig *rig, const TimingRequest *asked, GError **error) {
    if (asked->kernels->reader.call) {
        ToolSite site = tool_site(rig);
        return tool_time(&site, asked->kernels, asked->count, asked->goal, &asked->rule, error);
    }
    g_autoptr(json_object) request = child_request("time");
    json_set_integer(request, "goal", asked->goal);
    json_set_integer(request, "backwards", asked->load_backwards);
    json_set(request, "rule", fields_to_json(STOP_RULE_FIELDS, &asked->rule));
    g_autoptr(json_object) reply =
        call(rig, request, asked->kernels, asked->checks, asked->count, error);
    if (!reply)
        return NULL;
    rig->timing_s += json_get_number(reply, "seconds");
    rig->conditions = json_get_text(reply, "conditions");
    GPtrArray *samples = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < asked->count; i++) {
        gsize size;
        g_autofree void *launches =
            g_base64_decode(json_object_get_string(json_at(json_get(reply, "samples"), i)), &size);
        int count = (int)(size / sizeof(double));
        double waited_ns = 1e9 * json_get_number(reply, "waited_s") / count / asked->count;
        g_ptr_array_add(
            samples, series_new(launches, count, (int)json_get_integer(reply, "tries"), waited_ns));
    }
    return samples;
}

json_object *rig_measure_peaks(Rig *rig, const char *code_path, GError **error) {
    g_autoptr(json_object) request = child_request("peaks");
    json_set_text(request, "code", code_path);
    return call(rig, request, NULL, NULL, 0, error);
}
