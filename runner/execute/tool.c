#include "execute/tool.h"

#include "base/files.h"
#include "base/text.h"
#include "build/builder.h"
#include "build/step.h"

// A pair that is still undecided gets more processes of each side, and more again if it could not
// pass.
enum { UNDECIDED_ROUNDS = 32, UNCERTAIN_ROUNDS = 108 };

// Some processes of a tool may be slow and others not. Unless the suite says how many to run, a
// pass waits for enough of them to show that, for up to this long a side.
static const double SPARE_S = 2;

enum { MOST_PRINTED_BYTES = 16 << 20 };

static bool take_reading(ToolSite *site, json_object *reading, const char *failure,
                         const char *output, double *ns, GError **error) {
    int status = choice_index(STATUS_NAMES, json_get_text(reading, "status"));
    const char *note = json_get_text(reading, "note"), *line = text_error_line(output);
    *ns = json_get_number(reading, "time_ns");
    site->kernel_name =
        json_get(reading, "kernel") ? text_printable(json_get_text(reading, "kernel")) : NULL;
    if (status > STATUS_OK)
        return fail_case(error, (Status)status, "%s",
                         note ? text_printable(note) : "the tool says so");
    if (failure)
        return fail_case(error, STATUS_CRASHED, "%s%s%s", failure, *line ? ": " : "", line);
    return (*ns > 0 && isfinite(*ns)) ||
           fail_case(error, STATUS_CRASHED, "the tool's output holds no time");
}

// The adapter reads stdout, and then stderr.
static bool run_in(ToolSite *site, const Kernel *kernel, const char *scratch, double *ns,
                   GError **error) {
    g_autoptr(json_object) record = json_parse(kernel->launch);
    json_object *step = json_get(record, "tool");
    const char *fillings[] = {"{scratch}", scratch,
                              "{code}",    kernel->path ? kernel->path : "",
                              "{device}",  intern_printf("%d", site->device),
                              NULL};
    g_autoptr(json_object) job = step_job(step, json_get_text(step, "folder"), fillings);
    const char *printed = path_join(scratch, "perfsweep-output");
    json_set_text(job, "stdout", printed);
    json_set_integer(job, "most_stdout_bytes", MOST_PRINTED_BYTES);
    g_autoptr(Child) runner = step_write_files(json_get(step, "files"), scratch, error)
                                  ? child_start(TOOL_ROLE, NULL, error)
                                  : NULL;
    if (!runner)
        return false;
    child_send(runner, job);
    ChildFault fault = {0};
    g_autoptr(json_object) reply = child_receive(runner, site->timeout_s, &fault);
    const char *failure =
        reply ? json_get_text(reply, "error") : intern_printf("the tool %s", fault.how);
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
    g_free(*site->log);
    *site->log = step_log(job, output, failure ? failure : "");
    if (!reply)
        return fail_case(error, fault.timed_out ? STATUS_TIMEOUT : STATUS_CRASHED, "%s", failure);
    if (!file_write(printed, output, -1, error))
        return false;
    g_autoptr(GError) unread = NULL;
    g_autoptr(json_object) reading = kernel->reader.call(&kernel->reader, printed, &unread);
    if (!reading && !failure)
        return fail_case(error, STATUS_CRASHED, "the tool's output could not be read: %s",
                         unread->message);
    return take_reading(site, reading, failure, complaint, ns, error);
}

bool tool_run(ToolSite *site, const Kernel *kernel, double *ns, GError **error) {
    g_autofree char *scratch = g_dir_make_tmp("perfsweep-XXXXXX", error);
    bool ran = scratch && run_in(site, kernel, scratch, ns, error);
    if (scratch)
        path_remove(scratch);
    return ran;
}

static Series *series_of(const GArray *times) {
    return series_new((const double *)times->data, (int)times->len, 1, 0);
}

static bool is_done(GArray *const *times, Goal goal, const StopRule *rule, int repeats,
                    bool has_spare_time) {
    int rounds = (int)times[0]->len;
    bool looks_for_slow_ones = has_spare_time && rounds < ENOUGH_LAUNCHES;
    if (goal != GOAL_VERDICT)
        return rounds >= repeats && !(goal == GOAL_TIMES && looks_for_slow_ones);
    if (rounds < MAX(repeats, FIRST_LOOK) || next_look(rounds - 1) != rounds)
        return false;
    g_autofree Series *before = series_of(times[0]);
    g_autofree Series *after = series_of(times[1]);
    Finding finding = examine_pair(before, after, &(Timer){0}, rule);
    if (finding_reaches_too_far(&finding))
        return rounds >= UNCERTAIN_ROUNDS;
    bool may_hide_a_loss = looks_for_slow_ones || finding.slow_launches == SLOW_LAUNCHES_SEEN;
    bool wants_more = finding.outcome == OUTCOME_UNDECIDED || finding.may_be_offset ||
                      (finding.outcome != OUTCOME_SLOWER && may_hide_a_loss);
    return !wants_more || rounds >= UNDECIDED_ROUNDS;
}

GPtrArray *tool_time(ToolSite *site, const Kernel *kernels, guint count, Goal goal,
                     const StopRule *rule, GError **error) {
    g_autoptr(json_object) record = json_parse(kernels[count - 1].launch);
    int repeats =
        goal == GOAL_HEAT ? 1 : (int)json_get_integer(json_get(record, "tool"), "repeats");
    bool may_add = json_get_integer(json_get(record, "tool"), "may_add_repeats");
    double spare_until_s = seconds_now() + (may_add ? SPARE_S * count : 0);
    g_autoptr(GPtrArray) times = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (times->len < count)
        g_ptr_array_add(times, g_array_new(false, false, sizeof(double)));
    do {
        guint first = (guint)g_random_int_range(0, (gint32)count);
        for (guint turn = 0; turn < count; turn++) {
            double ns;
            guint index = (first + turn) % count;
            if (!tool_run(site, &kernels[index], &ns, error))
                return NULL;
            g_array_append_val(times->pdata[index], ns);
        }
    } while (!is_done((GArray *const *)times->pdata, goal, rule, repeats,
                      seconds_now() < spare_until_s));
    GPtrArray *samples = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (GArray, each, times)
        g_ptr_array_add(samples, series_of(each));
    return samples;
}
