#include "workflow/slurm_client.h"

#include "base/files.h"
#include "base/process.h"

// Slurm reuses ids, so the name keeps us from another job that has ours.
static const char NAME[] = "perfsweep";

// These variables would filter our job out of squeue and scancel, or make sbatch wait for it.
static GStrvBuilder *command_of(const char *program) {
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add_many(command, "env", "--unset=SBATCH_WAIT", NULL);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "SQUEUE_") || g_str_has_prefix(*name, "SCANCEL_"))
            g_strv_builder_add_many(command, "--unset", *name, NULL);
    g_strv_builder_add(command, program);
    return command;
}

static const char *output_of(GStrvBuilder *command, GError **error) {
    g_auto(GStrv) argv = g_strv_builder_end(command);
    return intern_take(process_output(NULL, (const char *const *)argv, error));
}

// The tasks are ours to choose, so only the limit of a user's --array counts.
static const char *add_options(GStrvBuilder *command, const char *const *options, GError **error) {
    const char *limit = "";
    for (; options && *options; options++) {
        if (!g_str_has_prefix(*options, "--array") && !g_str_has_prefix(*options, "-a")) {
            g_strv_builder_add(command, *options);
        } else if (!(limit = strchr(*options, '%'))) {
            fail(error,
                 "--sbatch %s: --slurm sets the array; to run only 4 shards at once, write "
                 "--sbatch=--array=%%4",
                 *options);
            return NULL;
        }
    }
    return limit;
}

const char *slurm_submit(const char *script, const char *tasks, const char *const *options,
                         GError **error) {
    if (strchr(script, '\\')) {
        fail(error, "Slurm cannot write logs below a folder with a backslash: %s", script);
        return NULL;
    }
    // In the name of a log, sbatch gives % a meaning.
    g_autoptr(GString) log = g_string_new(path_folder(script));
    g_string_replace(log, "%", "%%", 0);
    g_string_append(log, "/%a.log");
    g_autoptr(GStrvBuilder) command = command_of("sbatch");
    const char *limit = add_options(command, options, error);
    if (!limit)
        return NULL;
    g_strv_builder_add_many(command, "--parsable", "--job-name", NAME,
                            intern_printf("--array=%s%s", tasks, limit), "--output", log->str,
                            "--error", log->str, script, NULL);
    const char *output = output_of(command, error);
    if (!output)
        return NULL;
    const char *job = strrchr(output, '\n') ? strrchr(output, '\n') + 1 : output;
    return g_ascii_isdigit(*job) || fail(error, "sbatch gave no job id; it said: %s", output)
               ? intern(job)
               : NULL;
}

static GStrvBuilder *command_on_cluster(const char *program, const char *job) {
    GStrvBuilder *command = command_of(program);
    g_strv_builder_add_many(command, "--name", NAME, NULL);
    if (strchr(job, ';'))
        g_strv_builder_add_many(command, "--clusters", strchr(job, ';') + 1, NULL);
    return command;
}

static const char *number_of(const char *job) {
    return intern_take(g_strndup(job, strspn(job, G_CSET_DIGITS)));
}

const char *slurm_reason(const char *job, GError **error) {
    // The mark sets the tasks apart from the line that names their cluster.
    static const char MARK[] = "reason=";
    g_autoptr(GStrvBuilder) command = command_on_cluster("squeue", job);
    g_strv_builder_add_many(command, "--noheader", "--format", intern_printf("%s%%r", MARK),
                            "--jobs", number_of(job), NULL);
    g_autoptr(GError) refusal = NULL;
    const char *tasks = output_of(command, &refusal), *first = tasks ? strstr(tasks, MARK) : NULL;
    // Slurm forgets a job some minutes after it ends, and then calls its id invalid.
    if (refusal && !strstr(refusal->message, "Invalid job id")) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return NULL;
    }
    if (!first)
        return "";
    first += strlen(MARK);
    return strcspn(first, "\n") ? intern_until(first, "\n") : "None";
}

bool slurm_cancel(const char *job, GError **error) {
    g_autoptr(GStrvBuilder) command = command_on_cluster("scancel", job);
    g_strv_builder_add(command, number_of(job));
    return output_of(command, error);
}
