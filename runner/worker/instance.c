#include "worker/instance.h"

#include "base/text.h"
#include "store/kernels.h"

// An instance, while it is made.
typedef struct {
    Instance *instance;
    Buffers *buffers;
    const Binding *binding;
    char **addresses; // of each buffer, as its launcher sees it
} Making;

static const char *what_cannot_be_run(const Program *program) {
    for (guint i = 0; i < program->buffer_count; i++)
        if (program->buffers[i].contents)
            return "a buffer with stored contents";
    for (guint i = 0; i < program->step_count; i++) {
        if (program->steps[i].kind != STEP_LAUNCH)
            return "a step that sets or copies memory";
        if (program->steps[i].attributes)
            return "launch attributes";
    }
    return NULL;
}

static bool ask(const Making *making, const Request *request, Reply *reply, GError **error) {
    return ask_launcher(making->instance->device, making->instance->process, request, reply, error);
}

static bool find_address(const Making *making, guint index, GError **error) {
    const Memory *memory = &making->buffers->slots[index];
    making->addresses[index] = memory->data;
    if (!making->instance->process)
        return true;
    bool is_own = making->binding->has_own_workspaces &&
                  making->instance->program->buffers[index].role == ROLE_WORKSPACE;
    Request request = {.task = is_own ? TASK_ALLOCATE : TASK_MAP,
                       .bytes = memory->allocated,
                       .memory = memory->shared};
    Reply reply;
    if (!ask(making, &request, &reply, error))
        return false;
    making->addresses[index] = (char *)reply.handle + (memory->data - memory->allocation);
    return true;
}

static bool add_action(const Making *making, Request request, Arguments arguments, Reply *reply,
                       GError **error) {
    request.list = (Part){arguments.parameters, arguments.count * sizeof(Parameter)};
    request.values = (Part){arguments.bytes, arguments.size};
    if (!ask(making, &request, reply, error))
        return false;
    g_ptr_array_add(making->instance->actions, reply->handle);
    return true;
}

static bool add_restore(const Making *making, guint index, GError **error) {
    const OpenDevice *device = making->instance->device;
    Filling filling = buffers_filling(making->buffers, making->instance->program, index);
    Request request = {.task = TASK_LAUNCH, .is_support = true};
    request.path = part_of_text(device->support_path);
    request.names = part_of_text(SUPPORT_NAMES[SUPPORT_FILL]);
    request.shape = shape_for_elements(&device->info, (guint64)filling.spec->count);
    return add_action(making, request, FILLING_ARGUMENTS(making->addresses[index], filling),
                      &(Reply){0}, error);
}

// With each pointer in its place.
static guint8 *argument_bytes(const Making *making, const Step *step) {
    guint8 *bytes = g_memdup2(step->arguments, step->argument_bytes);
    for (guint i = 0; i < step->pointer_count; i++) {
        PointerMark mark = step->pointers[i];
        char *address = making->addresses[mark.target.buffer] + mark.target.offset;
        memcpy(bytes + mark.at, &address, sizeof address);
    }
    return bytes;
}

static bool add_step(const Making *making, const Step *step, Request request, Reply *reply,
                     GError **error) {
    g_autofree guint8 *bytes = argument_bytes(making, step);
    return add_action(
        making, request,
        (Arguments){step->parameter_count, step->parameters, bytes, step->argument_bytes}, reply,
        error);
}

static bool add_launch(const Making *making, const Step *step, guint copy, GError **error) {
    const Binding *binding = making->binding;
    Request request = {.task = TASK_LAUNCH,
                       .offset = step->code_offset,
                       .bytes = step->code_bytes,
                       .shape = step->shape,
                       .copy = copy};
    request.path = part_of_text(step->code ? kernels_blob_path(binding->folder, step->code)
                                           : binding->code_path);
    request.names = part_of_text(step->entry);
    return add_step(making, step, request, &(Reply){0}, error);
}

static const char *text_or_null(Part text) {
    return text.size > 1 ? intern(text_printable(text.data)) : NULL;
}

static bool add_call(const Making *making, GError **error) {
    Instance *instance = making->instance;
    const Program *program = instance->program;
    Request request = {.task = TASK_CALL};
    request.path =
        part_of_text(program->library_file ? program->library_file : making->binding->code_path);
    request.names = (Part){program->library_options->str, program->library_options->len};
    Reply reply;
    if (!add_step(making, program->steps, request, &reply, error))
        return false;
    instance->kernel_name = text_or_null(reply.kernel_name);
    instance->version = text_or_null(reply.version);
    return true;
}

static bool add_copy(const Making *making, guint copy, GError **error) {
    Instance *instance = making->instance;
    const Program *program = instance->program;
    for (guint i = 0; copy > 0 && i < instance->restore_count; i++)
        g_ptr_array_add(instance->actions, instance->actions->pdata[i]);
    if (program->kind == PROGRAM_OF_LIBRARY)
        return add_call(making, error);
    for (guint i = 0; i < program->step_count; i++)
        if (!add_launch(making, &program->steps[i], copy, error))
            return false;
    return true;
}

Instance *instance_new(Buffers *buffers, const Program *program, const Binding *binding,
                       GError **error) {
    if (what_cannot_be_run(program)) {
        fail_case(error, STATUS_INAPPLICABLE, "this perfsweep cannot run a program with %s",
                  what_cannot_be_run(program));
        return NULL;
    }
    g_autoptr(Instance) instance = g_new(Instance, 1);
    *instance = (Instance){
        .device = buffers->device,
        .process = binding->process,
        .program = program,
        .step_count = program->step_count,
        .copy_count = program->kind == PROGRAM_OF_LIBRARY ? 1 : binding->copies,
        .actions = g_ptr_array_new(),
        .twins = g_ptr_array_new_with_free_func((GDestroyNotify)instance_free),
    };
    g_autofree char **addresses = g_new0(char *, program->buffer_count);
    Making making = {instance, buffers, binding, addresses};
    for (guint i = 0; i < program->buffer_count; i++) {
        if (!find_address(&making, i, error))
            return NULL;
        if (buffer_needs_restoring(&program->buffers[i]) && !add_restore(&making, i, error))
            return NULL;
    }
    instance->restore_count = instance->actions->len;
    for (guint copy = 0; copy < instance->copy_count; copy++)
        if (!add_copy(&making, copy, error))
            return NULL;
    return g_steal_pointer(&instance);
}

void instance_free(Instance *instance) {
    g_ptr_array_unref(instance->actions);
    g_ptr_array_unref(instance->twins);
    g_free(instance);
}

static const Instance *twin_for(const Instance *instance, guint turn) {
    guint twin = turn % (instance->twins->len + 1);
    return twin ? instance->twins->pdata[twin - 1] : instance;
}

Sample instance_sample(const Instance *instance, guint turn) {
    const Instance *own = twin_for(instance, turn);
    guint copy = turn / (instance->twins->len + 1) % own->copy_count;
    size_t first = (size_t)copy * (own->restore_count + own->step_count);
    return (Sample){(Action **)own->actions->pdata + first, own->restore_count, own->step_count};
}

SideProcess *instance_process(const Instance *instance, guint turn) {
    return twin_for(instance, turn)->process;
}

bool instance_run(const Instance *instance, GError **error) {
    Sample sample = instance_sample(instance, 0);
    Request request = {.task = TASK_RUN};
    request.list = (Part){sample.actions, (sample.untimed + sample.timed) * sizeof(Action *)};
    // Another process has a queue of its own.
    if (instance->process && !device_ok(instance->device->ops->synchronize(), error))
        return false;
    return ask_launcher(instance->device, instance->process, &request, &(Reply){0}, error);
}
