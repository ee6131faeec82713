#include "execute/worker_client.h"

#include "base/text.h"
#include "worker/worker.h"

// The harness's own work is not held to the user's --timeout.
static const double SET_UP_TIMEOUT_S = 300;

static void send_attach(WorkerClient *client) {
    g_autoptr(json_object) request = child_request("attach");
    json_set_text(request, "kind", client->device->kind);
    json_set_integer(request, "index", client->device->index);
    child_send(client->process, request);
    client->state = WORKER_ATTACHING;
}

WorkerClient *worker_client_new(const DeviceFacts *device, Child *process) {
    WorkerClient *client = g_memdup2(&(WorkerClient){device}, sizeof(WorkerClient));
    client->process = process ? process : child_start(WORKER_ROLE, NULL, NULL);
    if (client->process)
        send_attach(client);
    return client;
}

void worker_retire(WorkerClient *client) {
    double start = seconds_now();
    g_clear_pointer(&client->process, child_stop);
    client->state = WORKER_UNATTACHED;
    client->signature = client->expected = NULL;
    client->startup_s += seconds_now() - start;
}

void worker_client_free(WorkerClient *client) {
    g_clear_pointer(&client->process, child_dismiss);
    g_free(client);
}

void worker_set_mode(WorkerClient *client, const WorkerMode *mode) {
    if (mode->timed != client->mode.timed || mode->flush_bytes != client->mode.flush_bytes) {
        client->timer = (Timer){0};
        if (client->state == WORKER_READY)
            worker_retire(client);
    }
    client->mode = *mode;
}

// Turns every failure into a case's error.
static json_object *receive(WorkerClient *client, double timeout_s, GError **error) {
    ChildFault fault;
    g_autoptr(json_object) reply = child_receive(client->process, timeout_s, &fault);
    const char *failure = reply ? json_get_text(reply, "error") : fault.how;
    if (!failure)
        return g_steal_pointer(&reply);
    g_autofree char *log = child_output(client->process);
    int status = choice_index(STATUS_NAMES, json_get_text(reply, "status"));
    if (status < 0) {
        status = !reply && fault.timed_out ? STATUS_TIMEOUT : STATUS_CRASHED;
        worker_retire(client);
    }
    if (!reply && !fault.timed_out && *text_error_line(log))
        failure = intern_printf("%s: %s", failure, text_error_line(log));
    fail_case(error, (Status)status, "%s", failure);
    *evidence_of(*error) =
        (Evidence){g_steal_pointer(&log), json_get_integer(reply, "has_other_output")};
    return NULL;
}

static json_object *set_up(WorkerClient *client, GError **error) {
    double start = seconds_now();
    if (!client->process && !(client->process = child_start(WORKER_ROLE, NULL, error)))
        return NULL;
    if (client->state == WORKER_UNATTACHED)
        send_attach(client);
    g_autoptr(json_object) attached = receive(client, SET_UP_TIMEOUT_S, error);
    client->startup_s += seconds_now() - start;
    if (!attached)
        return NULL;
    g_autoptr(json_object) request = child_request("set up");
    json_set_text(request, "support", client->mode.support);
    json_set_number(request, "empty_kernel_ns", client->mode.empty_kernel_ns);
    // A replacement keeps the first calibration, so that all of a run's times have the same one.
    if (client->timer.tick_ns > 0)
        json_set(request, "timer", fields_to_json(TIMER_FIELDS, &client->timer));
    if (client->mode.timed)
        json_set_integer(request, "flush_bytes", client->mode.flush_bytes);
    child_send(client->process, request);
    return receive(client, SET_UP_TIMEOUT_S, error);
}

static bool make_ready(WorkerClient *client, GError **error) {
    if (client->state == WORKER_READY)
        return true;
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_object) reply = set_up(client, &failure);
    if (!reply) {
        worker_retire(client);
        return fail(error, "the worker for %s:%d did not start: %s", client->device->kind,
                    (int)client->device->index, failure->message);
    }
    fields_from_json(TIMER_FIELDS, &client->timer, json_get(reply, "timer"));
    client->state = WORKER_READY;
    return true;
}

json_object *worker_ask(WorkerClient *client, json_object *request, GError **error) {
    if (!make_ready(client, error))
        return NULL;
    child_send(client->process, request);
    return receive(client, json_get(request, "kernels") ? client->mode.timeout_s : SET_UP_TIMEOUT_S,
                   error);
}
