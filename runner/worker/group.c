#include "worker/group.h"

#include "model/program_json.h"
#include "store/kernels.h"

enum { PROCESSES_IN_A_VERDICT = 4 }; // for each side
static const double LONGEST_TURN_FOR_TWINS_S = 0.1;

static const char *stored_libraries_of(const Program *program, const char *folder) {
    if (!program->libraries)
        return NULL;
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < program->libraries->len; i++) {
        UsedFile library = g_array_index(program->libraries, UsedFile, i);
        g_string_append_printf(lines, "%s\n%s\n", library.path,
                               kernels_blob_path(folder, library.digest));
    }
    return intern(lines->str);
}

// Twin 0 is the kernel's own process.
static SideProcess *process_for(Group *group, guint index, guint twin, GError **error) {
    json_object *kernel = json_at(group->kernels, index);
    const char *name = json_get_text(kernel, "process");
    g_auto(GStrv) environment = json_get_texts(kernel, "environment");
    ProcessNeeds needs = {
        .name = name ? intern_printf("%s %u", name, twin)
                     : intern_printf("for any plain kernel %u %u", index, twin),
        .environment = (const char *const *)environment,
        .working_folder = json_get_text(kernel, "working_folder"),
        .stored_libraries =
            stored_libraries_of(group->programs->pdata[index], json_get_text(kernel, "folder")),
    };
    SideProcess *process = side_process_for(group->buffers->device, &needs, error);
    if (process)
        g_ptr_array_add(group->processes, process);
    return process;
}

// A launch that follows a change of process is a little slower. So where one kernel of a group
// needs a process, all get one.
static bool needs_processes(json_object *kernels) {
    for (size_t i = 0; i < json_length(kernels); i++)
        if (json_get(json_at(kernels, i), "process"))
            return true;
    return false;
}

static Instance *bind_kernel(Group *group, guint index, guint twin, guint copies, GError **error) {
    json_object *kernel = json_at(group->kernels, index);
    const Program *program = group->programs->pdata[index];
    Binding binding = {json_get_text(kernel, "code"), json_get_text(kernel, "folder"),
                       .copies = copies};
    // A library may keep things there. The last kernel is the one in question, and keeps the
    // guards.
    bool is_in_question = index + 1 == group->programs->len && twin == 0;
    binding.has_own_workspaces = program->kind == PROGRAM_OF_LIBRARY && !is_in_question;
    if (needs_processes(group->kernels)) {
        binding.process = process_for(group, index, twin, error);
        if (!binding.process)
            return NULL;
    }
    return instance_new(group->buffers, program, &binding, error);
}

bool group_open(Group *group, Buffers *buffers, json_object *kernels, guint copies, bool backwards,
                GError **error) {
    *group =
        (Group){buffers, kernels, g_ptr_array_new_with_free_func((GDestroyNotify)program_free),
                g_ptr_array_new_with_free_func((GDestroyNotify)instance_free), g_ptr_array_new()};
    guint count = (guint)json_length(kernels);
    for (guint i = 0; i < count; i++) {
        Program *program = program_parse(json_get(json_at(kernels, i), "program"), error);
        if (!program)
            return false;
        g_ptr_array_add(group->programs, program);
        if (!buffers_reserve(buffers, program, needs_processes(kernels), error))
            return false;
    }
    for (guint done = 0; done < count; done++) {
        Instance *instance =
            bind_kernel(group, backwards ? count - 1 - done : done, 0, copies, error);
        if (!instance)
            return false;
        g_ptr_array_insert(group->instances, backwards ? 0 : -1, instance);
    }
    return true;
}

static bool wake(const Instance *instance, GError **error) {
    return instance->program->kind != PROGRAM_OF_LIBRARY || instance_run(instance, error);
}

bool group_wake_libraries(const Group *group, GError **error) {
    FOR_EACH (const Instance, instance, group->instances)
        if (!wake(instance, error))
            return false;
    return true;
}

bool group_add_twins(Group *group, GError **error) {
    FOR_EACH (const Instance, instance, group->instances)
        if (!instance->process ||
            side_process_longest_turn_s(instance->process) > LONGEST_TURN_FOR_TWINS_S)
            return true;
    for (guint twin = 1; twin < PROCESSES_IN_A_VERDICT; twin++) {
        FOR_EACH (Instance, instance, group->instances) {
            Instance *made = bind_kernel(group, instance_index, twin,
                                         CPU_COPIES / PROCESSES_IN_A_VERDICT, error);
            if (!made)
                return false;
            g_ptr_array_add(instance->twins, made);
            if (!wake(made, error))
                return false;
        }
    }
    return true;
}

bool group_close(Group *group, GError **error) {
    const Request clear = {.task = TASK_CLEAR};
    OpenDevice *device = group->buffers->device;
    bool is_clear = ask_launcher(device, NULL, &clear, &(Reply){0}, error);
    FOR_EACH (SideProcess, process, group->processes)
        is_clear = is_clear && ask_launcher(device, process, &clear, &(Reply){0}, error);
    side_processes_trim();
    g_ptr_array_unref(group->processes);
    g_ptr_array_unref(group->instances);
    g_ptr_array_unref(group->programs);
    return is_clear;
}

const Program *group_widest_program(const Group *group) {
    const Program *widest = group->programs->pdata[0];
    FOR_EACH (const Program, program, group->programs)
        if (program->buffer_count > widest->buffer_count)
            widest = program;
    return widest;
}
