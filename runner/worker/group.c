#include "worker/group.h"

#include "model/program_json.h"
#include "store/kernels.h"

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

// A launch that follows a change of process is a little slower. So where one kernel of a group
// needs a process, all get one.
static SideProcess *process_for(Group *group, json_object *kernel, guint index, GError **error) {
    const char *name = json_get_text(kernel, "process");
    g_auto(GStrv) environment = json_get_texts(kernel, "environment");
    ProcessNeeds needs = {
        .name = name ? name : intern_printf("for any plain kernel, %u", index),
        .environment = (const char *const *)environment,
        .working_folder = json_get_text(kernel, "working_folder"),
        .stored_libraries =
            stored_libraries_of(group->programs->pdata[index], json_get_text(kernel, "folder")),
    };
    SideProcess *process = side_process_for(group->device, &needs, error);
    if (process)
        g_ptr_array_add(group->processes, process);
    return process;
}

static bool needs_processes(json_object *kernels) {
    for (size_t i = 0; i < json_length(kernels); i++)
        if (json_get(json_at(kernels, i), "process"))
            return true;
    return false;
}

bool group_open(Group *group, Buffers *buffers, json_object *kernels, guint copies, bool backwards,
                GError **error) {
    *group =
        (Group){buffers->device, g_ptr_array_new_with_free_func((GDestroyNotify)program_free),
                g_ptr_array_new_with_free_func((GDestroyNotify)instance_free), g_ptr_array_new()};
    guint count = (guint)json_length(kernels);
    bool is_apart = needs_processes(kernels);
    for (guint i = 0; i < count; i++) {
        Program *program = program_parse(json_get(json_at(kernels, i), "program"), error);
        if (!program)
            return false;
        g_ptr_array_add(group->programs, program);
        if (!buffers_reserve(buffers, program, is_apart, error))
            return false;
    }
    for (guint done = 0; done < count; done++) {
        guint i = backwards ? count - 1 - done : done;
        json_object *kernel = json_at(kernels, i);
        const Program *program = group->programs->pdata[i];
        Binding binding = {json_get_text(kernel, "code"), json_get_text(kernel, "folder"),
                           .copies = copies};
        // A library may keep things there. The last kernel is the one in question, and keeps the
        // guards.
        binding.has_own_workspaces = program->kind == PROGRAM_OF_LIBRARY && i + 1 < count;
        binding.process = is_apart ? process_for(group, kernel, i, error) : NULL;
        if (is_apart && !binding.process)
            return false;
        Instance *instance = instance_new(buffers, program, &binding, error);
        if (!instance)
            return false;
        g_ptr_array_insert(group->instances, backwards ? 0 : -1, instance);
    }
    return true;
}

bool group_close(Group *group, GError **error) {
    const Request clear = {.task = TASK_CLEAR};
    bool is_clear = ask_launcher(group->device, NULL, &clear, &(Reply){0}, error);
    FOR_EACH (SideProcess, process, group->processes)
        is_clear = is_clear && ask_launcher(group->device, process, &clear, &(Reply){0}, error);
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
