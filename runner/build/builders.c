#include "build/builders.h"

#include "base/memo.h"
#include "base/text.h"
#include "build/builder.h"
#include "build/step.h"
#include "build/watch.h"

struct Builders {
    double timeout_s;
    // A builder that was watched once stays so.
    GAsyncQueue *idle_plain, *idle_watched;
    Memo works_watched; // by program
};

Builders *builders_new(Child *first, double timeout_s) {
    Builders *builders = g_new0(Builders, 1);
    builders->timeout_s = timeout_s;
    builders->idle_plain = g_async_queue_new_full((GDestroyNotify)child_dismiss);
    builders->idle_watched = g_async_queue_new_full((GDestroyNotify)child_dismiss);
    g_async_queue_push(builders->idle_plain, first);
    return builders;
}

void builders_free(Builders *builders) {
    g_async_queue_unref(builders->idle_plain);
    g_async_queue_unref(builders->idle_watched);
    memo_clear(&builders->works_watched);
    g_free(builders);
}

static Child *take_builder(Builders *builders, bool is_watched, GError **error) {
    Child *builder = is_watched ? g_async_queue_try_pop(builders->idle_watched) : NULL;
    builder = builder ? builder : g_async_queue_try_pop(builders->idle_plain);
    return builder ? builder : child_start(BUILDER_ROLE, NULL, error);
}

static Status status_of_failure(json_object *job, bool has_replied, ChildFault fault) {
    if (fault.timed_out)
        return STATUS_TIMEOUT;
    return has_replied && json_get(job, "failure") ? STATUS_INAPPLICABLE : STATUS_BUILD_FAILED;
}

static bool run_job(Builders *builders, json_object *job, GString *reads, Build *build,
                    GError **error) {
    g_autoptr(Child) builder = take_builder(builders, reads, error);
    if (!builder)
        return false;
    json_set_integer(job, "watch", reads ? WATCH_EVERYTHING : WATCH_NOTHING);
    child_send(builder, job);
    ChildFault fault = {0};
    g_autoptr(json_object) reply = child_receive(builder, builders->timeout_s, &fault);
    const char *failure =
        reply ? json_get_text(reply, "error") : intern_printf("the compiler %s", fault.how);
    if (failure) {
        g_autofree char *output = child_output(builder);
        const char *line = reply ? text_error_line(output) : "";
        build->status = status_of_failure(job, reply, fault);
        g_free(build->log);
        build->log = step_log(job, output, failure);
        fail(error, "%s", *line ? line : failure);
    }
    if (reads && json_get(reply, "reads"))
        g_string_append(reads, json_object_get_string(json_get(reply, "reads")));
    if (reply)
        g_async_queue_push(reads ? builders->idle_watched : builders->idle_plain,
                           g_steal_pointer(&builder));
    return !failure;
}

static const char *first_program(json_object *jobs) {
    return intern(json_object_get_string(json_at(json_get(json_at(jobs, 0), "arguments"), 0)));
}

bool builders_run(Builders *builders, json_object *jobs, GString *reads, Build *build,
                  GError **error) {
    for (size_t i = 0; i < json_length(jobs); i++)
        if (!run_job(builders, json_at(jobs, i), reads, build, error))
            return false;
    if (reads)
        memo_keep(&builders->works_watched, first_program(jobs), "");
    return true;
}

bool builders_doubt_watching(Builders *builders, json_object *jobs) {
    bool is_command = json_get_text(json_at(jobs, 0), "do") == intern("run");
    return is_command && !memo_recall(&builders->works_watched, first_program(jobs));
}
