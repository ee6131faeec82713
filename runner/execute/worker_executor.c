#include "execute/worker_executor.h"

#include "worker/worker.h"

static json_object *describe(const Kernel *kernel, const Check *check) {
    json_object *json = json_object_new_object();
    json_set_text(json, "code", kernel->path);
    json_set_written(json, "program", kernel->program->text);
    json_set_text(json, "folder", kernel->folder);
    json_set(json, "check", fields_to_json(CHECK_FIELDS, check));
    json_set_text(json, "process", kernel->process);
    json_set_text(json, "working_folder", kernel->working_folder);
    if (kernel->environment)
        json_set_texts(json, "environment", kernel->environment);
    return json;
}

// Buffers of another signature replace the worker's, and its expected outputs with them.
static json_object *ask_about(WorkerClient *worker, const Kernel *kernel, json_object *request,
                              GError **error) {
    if (worker->signature != kernel->program->signature) {
        worker->signature = kernel->program->signature;
        worker->expected = NULL;
    }
    return worker_ask(worker, request, error);
}

static bool check(DeviceSlot *slot, const Kernel *kernel, const CheckRequest *asked,
                  CheckReply *found, GError **error) {
    g_autoptr(json_object) request = child_request("check");
    json_set_integer(request, "sample_output", asked->sample_output);
    json_set_integer(request, "twice", asked->twice);
    json_set_integer(request, "after_other_inputs", asked->after_other_inputs);
    json_object_array_add(json_add_array(request, "kernels"), describe(kernel, &asked->check));
    g_autoptr(json_object) reply = ask_about(slot->worker, kernel, request, error);
    *found = (CheckReply){
        .output_sample = json_get_text(reply, "output_sample"),
        .kernel_name = json_get_text(reply, "kernel_name"),
        .version = json_get_text(reply, "version"),
        .libraries = json_get_text(reply, "libraries"),
        .data_files = json_get_text(reply, "data_files"),
        .runs_programs = json_get_integer(reply, "runs_programs"),
    };
    return reply != NULL;
}

static Series *series_in(json_object *reply, guint kernel, guint kernel_count) {
    gsize size;
    g_autofree void *launches =
        g_base64_decode(json_object_get_string(json_at(json_get(reply, "samples"), kernel)), &size);
    int count = (int)(size / sizeof(double));
    double waited_ns = 1e9 * json_get_number(reply, "waited_s") / count / kernel_count;
    return series_new(launches, count, (int)json_get_integer(reply, "tries"), waited_ns);
}

static GPtrArray *sample(DeviceSlot *slot, const TimingRequest *asked, GError **error) {
    g_autoptr(json_object) request = child_request("time");
    json_set_integer(request, "goal", asked->goal);
    json_set_integer(request, "backwards",
                     asked->stage == STAGE_CONFIRM || asked->stage == STAGE_BEST_CONFIRM);
    json_set(request, "rule", fields_to_json(STOP_RULE_FIELDS, &asked->rule));
    json_object *kernels = json_add_array(request, "kernels");
    for (guint i = 0; i < asked->count; i++)
        json_object_array_add(kernels,
                              describe(&asked->kernels[i].kernel, &asked->kernels[i].check));
    g_autoptr(json_object) reply = ask_about(slot->worker, &asked->kernels->kernel, request, error);
    if (!reply)
        return NULL;
    slot->worker->timing_s += json_get_number(reply, "seconds");
    GPtrArray *series = g_ptr_array_new();
    for (guint i = 0; i < asked->count; i++)
        g_ptr_array_add(series, series_in(reply, i, asked->count));
    return measurements_of(series, slot->worker->timer,
                           (Conditions)json_get_integer(reply, "conditions"));
}

const Executor WORKER_EXECUTOR = {.budget_s = NAN, .check = check, .sample = sample};
