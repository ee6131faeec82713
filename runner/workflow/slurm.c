#include "workflow/slurm.h"

#include "base/files.h"
#include "base/text.h"
#include "report/text/progress.h"
#include "store/journal.h"
#include "store/own_files.h"
#include "store/run_folder.h"
#include "workflow/slurm_client.h"

#include <signal.h>

// The controller serves a whole cluster, so it is asked less and less often.
static const double FIRST_POLL_S = 0.5, LAST_POLL_S = 15;
static const double MOST_SILENCE_S = 1800;

static const char JOB_FILE[] = "shards/job.id";

static volatile sig_atomic_t interrupted;

static void note_interruption(int signal_number) {
    interrupted = signal_number;
}

static const char *shard_folder(const ArrayJob *job, int shard) {
    return intern_printf("%s/shards/%d", job->folder, shard);
}

static json_object *shard_manifest(const ArrayJob *job, int shard) {
    return json_read_file(path_join(shard_folder(job, shard), "manifest.json"), NULL);
}

static bool is_finished(json_object *manifest) {
    return json_object_get_boolean(json_get(manifest, "complete"));
}

// Each shard resumes, so one that Slurm requeues goes on where it was.
static const char *write_script(const ArrayJob *job, GError **error) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(script,
                    "#!/bin/sh\ncd %s || exit\n%s %s --resume --shard \"$SLURM_ARRAY_TASK_ID/%d\" "
                    "--out %s/\"$SLURM_ARRAY_TASK_ID\"",
                    text_shell_word(path_absolute(".")), text_shell_word(program),
                    job->arguments[0], job->shard_count,
                    text_shell_word(path_absolute(path_join(job->folder, "shards"))));
    for (const char *const *argument = job->arguments + 1; *argument; argument++)
        g_string_append_printf(script, " %s", text_shell_word(*argument));
    g_string_append(script, "\n# A regression is a result, not a failed job.\nstatus=$?\n[ $status "
                            "-eq 1 ] || exit $status\n");
    const char *path = path_absolute(path_join(job->folder, "shards", "job.sh"));
    return folder_make(path_folder(path), error) && file_write(path, script->str, -1, error) ? path
                                                                                             : NULL;
}

// Gives an empty id if there is nothing to do.
static const char *submit(const ArrayJob *job, GError **error) {
    g_autoptr(GString) shards = g_string_new(NULL);
    for (int shard = 1; shard <= job->shard_count; shard++) {
        g_autoptr(json_object) manifest = shard_manifest(job, shard);
        if (manifest && json_get_integer(manifest, "shard_count") != job->shard_count &&
            json_get(manifest, "whole")) {
            fail(error, "%s was started with --slurm %d; resume it with the same number",
                 job->folder, (int)json_get_integer(manifest, "shard_count"));
            return NULL;
        }
        if (!is_finished(manifest))
            g_string_append_printf(shards, "%s%d", shards->len ? "," : "", shard);
    }
    const char *script = write_script(job, error);
    if (!script || !shards->len)
        return script ? "" : NULL;
    const char *id = slurm_submit(script, shards->str, job->sbatch_options, error);
    if (!id)
        return NULL;
    say("Submitted Slurm job %s, for shards %s of %d.", id, shards->str, job->shard_count);
    return file_write(path_join(job->folder, JOB_FILE), id, -1, error) ? id : NULL;
}

// A shard that has not started counts as much as the mean of those that have.
static void show_progress(const ArrayJob *job, Progress *progress) {
    gint64 done = 0, planned = 0, started = 0;
    for (int shard = 1; shard <= job->shard_count; shard++) {
        g_autoptr(json_object) manifest = shard_manifest(job, shard);
        gint64 cases = json_get_integer(manifest, "planned_cases");
        started += manifest != NULL;
        planned += cases;
        done += is_finished(manifest) ? cases : journal_case_count(shard_folder(job, shard));
    }
    progress_set(progress, (guint)done,
                 (guint)(started ? planned * job->shard_count / started : job->shard_count));
}

static bool wait_for(const ArrayJob *job, const char *id, GError **error) {
    g_auto(Progress) progress =
        progress_begin(intern_printf("Slurm job %s", id), 0, print_progress);
    signal(SIGINT, note_interruption);
    signal(SIGTERM, note_interruption);
    double pause_s = FIRST_POLL_S, heard_s = seconds_now();
    const char *told = "None";
    while (!interrupted) {
        g_autoptr(GError) silence = NULL;
        const char *reason = slurm_reason(id, &silence);
        if (reason && !*reason)
            return true;
        if (reason && !g_str_equal(reason, told) && !g_str_equal(reason, "None"))
            say("Slurm job %s waits: %s.", id, told = reason);
        heard_s = silence ? heard_s : seconds_now();
        if (silence && seconds_now() - heard_s > MOST_SILENCE_S)
            return fail(error,
                        "Slurm does not answer (%s); job %s may still be running, and --resume "
                        "waits for it again",
                        silence->message, id);
        show_progress(job, &progress);
        for (double until_s = seconds_now() + pause_s; !interrupted && seconds_now() < until_s;)
            g_usleep(G_USEC_PER_SEC / 10);
        pause_s = fmin(pause_s * 1.2, LAST_POLL_S);
    }
    g_autoptr(GError) refusal = NULL;
    slurm_cancel(id, &refusal);
    say("Interrupted, and %s Slurm job %s%s. To go on, add: --resume --out %s",
        refusal ? "could not cancel" : "cancelled", id,
        refusal ? intern_printf(" (%s)", refusal->message) : "", text_shell_word(job->folder));
    signal(interrupted, SIG_DFL);
    raise(interrupted);
    return fail(error, "interrupted");
}

const char *slurm_job_in(const char *folder) {
    return folder ? file_read_line(path_join(folder, JOB_FILE)) : NULL;
}

// A job whose run has been replaced would write its shards among the new one's.
static bool outlast_earlier_job(const ArrayJob *job, GError **error) {
    const char *reason = job->earlier ? slurm_reason(job->earlier, error) : "";
    if (!reason || !*reason)
        return reason;
    if (slurm_job_in(job->folder) == job->earlier)
        return wait_for(job, job->earlier, error);
    say("Cancelling Slurm job %s, whose run this one replaces.", job->earlier);
    if (!slurm_cancel(job->earlier, error) || !wait_for(job, job->earlier, error))
        return false;
    // It may have gone on writing after its run was replaced.
    g_autoptr(GPtrArray) names = folder_list(path_join(job->folder, "shards"));
    FOR_EACH (const char, name, names) {
        const char *shard = path_join(job->folder, "shards", name);
        if (g_ascii_isdigit(*name) && path_exists(path_join(shard, "manifest.json")) &&
            run_folder_clear(shard, NULL))
            path_remove(path_join(shard, "manifest.json"));
    }
    return true;
}

GPtrArray *slurm_run(const ArrayJob *job, GError **error) {
    const char *script = path_join(job->folder, "shards/job.sh");
    if (path_exists(script) && !has_own_shards(job->folder)) {
        fail(error, "perfsweep did not write %s, and would replace it; name another --out", script);
        return NULL;
    }
    if (!outlast_earlier_job(job, error))
        return NULL;
    const char *id = submit(job, error);
    if (!id || (*id && !wait_for(job, id, error)))
        return NULL;
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    for (int number = 1; number <= job->shard_count; number++) {
        g_autoptr(Run) shard = run_load(shard_folder(job, number), NULL);
        const char *path = intern_printf("%s.log", shard_folder(job, number));
        g_autofree char *log = NULL;
        if (!shard || !shard->complete)
            say("Shard %d did not finish (%s): %s", number, path,
                g_file_get_contents(path, &log, NULL, NULL) ? text_error_line(log)
                                                            : "it left no log");
        if (shard && shard->whole)
            g_ptr_array_add(shards, g_steal_pointer(&shard));
    }
    if (!shards->len)
        fail(error, "no shard got as far as a run; their logs are in %s/shards", job->folder);
    return shards->len ? g_steal_pointer(&shards) : NULL;
}
