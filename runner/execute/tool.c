#include "execute/tool.h"

#include "base/files.h"
#include "base/text.h"
#include "build/builder.h"
#include "build/reads.h"
#include "build/step.h"
#include "build/watch.h"

enum { MOST_PRINTED_BYTES = 16 << 20 };

static bool take_reading(ToolReading *found, json_object *reading, const char *failure,
                         const char *output, GError **error) {
    int status = choice_index(STATUS_NAMES, json_get_text(reading, "status"));
    const char *note = json_get_text(reading, "note"), *line = text_error_line(output);
    found->ns = json_get_number(reading, "time_ns");
    found->kernel_name =
        json_get(reading, "kernel") ? text_printable(json_get_text(reading, "kernel")) : NULL;
    if (status > STATUS_OK)
        return fail_case(error, (Status)status, "%s",
                         note ? text_printable(note) : "the tool says so");
    if (failure)
        return fail_case(error, STATUS_CRASHED, "%s%s%s", failure, *line ? ": " : "", line);
    return (found->ns > 0 && isfinite(found->ns)) ||
           fail_case(error, STATUS_CRASHED, "the tool's output holds no time");
}

// The adapter reads stdout, and then stderr.
static bool run_in(const DeviceSlot *slot, const Kernel *kernel, const char *scratch,
                   WatchDepth depth, ToolReading *found, char **log, GError **error) {
    g_autoptr(json_object) step = json_parse(kernel->program->tool);
    const char *fillings[] = {"{scratch}", scratch,
                              "{code}",    kernel->path ? kernel->path : "",
                              "{device}",  intern_printf("%d", (int)slot->device.index),
                              NULL};
    g_autoptr(json_object) job = step_job(step, json_get_text(step, "folder"), fillings);
    const char *printed = path_join(scratch, "perfsweep-output");
    json_set_text(job, "stdout", printed);
    json_set_integer(job, "most_stdout_bytes", MOST_PRINTED_BYTES);
    json_set_integer(job, "watch", depth);
    g_autoptr(Child) runner = step_write_files(json_get(step, "files"), scratch, error)
                                  ? child_start(TOOL_ROLE, NULL, error)
                                  : NULL;
    if (!runner)
        return false;
    child_send(runner, job);
    ChildFault fault = {0};
    g_autoptr(json_object) reply = child_receive(runner, slot->worker->mode.timeout_s, &fault);
    const char *failure =
        reply ? json_get_text(reply, "error") : intern_printf("the tool %s", fault.how);
    if (depth != WATCH_NOTHING && json_get(reply, "reads"))
        found->files =
            reads_files_of_log(json_get_text(reply, "reads"), (ReadsScope){.scratch = scratch});
    g_autofree char *complaint = child_output(runner);
    // What it started may still be printing.
    g_clear_pointer(&runner, child_stop);
    g_autoptr(GMappedFile) out = g_mapped_file_new(printed, false, NULL);
    gsize size = out ? g_mapped_file_get_length(out) : 0;
    if (size > MOST_PRINTED_BYTES && !failure)
        failure = "the tool printed more than the limit of 16 MiB";
    g_autofree char *said = size ? g_utf8_make_valid(g_mapped_file_get_contents(out),
                                                     (gssize)MIN(size, MOST_PRINTED_BYTES))
                                 : g_strdup("");
    g_autofree char *output = g_strconcat(said, "\n", complaint, NULL);
    *log = step_log(job, output, failure ? failure : "");
    if (!reply)
        return fail_case(error, fault.timed_out ? STATUS_TIMEOUT : STATUS_CRASHED, "%s", failure);
    if (!file_write(printed, output, -1, error))
        return false;
    g_autoptr(GError) unread = NULL;
    g_autoptr(json_object) reading = kernel->reader.call(&kernel->reader, printed, &unread);
    if (!reading && !failure)
        return fail_case(error, STATUS_CRASHED, "the tool's output could not be read: %s",
                         unread->message);
    return take_reading(found, reading, failure, complaint, error);
}

static bool run_once(const DeviceSlot *slot, const Kernel *kernel, WatchDepth depth,
                     ToolReading *reading, GError **error) {
    g_autofree char *scratch = g_dir_make_tmp("perfsweep-XXXXXX", error);
    if (!scratch)
        return false;
    g_autofree char *log = NULL;
    bool ran = run_in(slot, kernel, scratch, depth, reading, &log, error);
    path_remove(scratch);
    if (is_case_error(*error))
        case_error_set_log(*error, log);
    return ran;
}

bool tool_run(const DeviceSlot *slot, const Kernel *kernel, ToolReading *reading, GError **error) {
    return run_once(slot, kernel, WATCH_NOTHING, reading, error);
}

const char *tool_files(const DeviceSlot *slot, const Kernel *kernel) {
    ToolReading reading = {0};
    g_autoptr(GError) ignored = NULL;
    run_once(slot, kernel, WATCH_CONTENTS, &reading, &ignored);
    return reading.files;
}
