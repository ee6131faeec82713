#include "vcs/prepare.h"

#include "base/child.h"
#include "base/files.h"
#include "base/python.h"
#include "build/builder.h"
#include "build/reads.h"
#include "build/watch.h"
#include "vcs/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

static void log_unknown(GString *log) {
    g_string_append_printf(log, "%c\t\n", TOUCH_UNKNOWN);
}

// What sudo, containers, debuggers and LeakSanitizer say when they are watched.
static bool complains_of_watching(const char *output) {
    return g_regex_match_simple("ptrace|no new privileges|setuid|newuidmap", output,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

// It is watched if there is a log to add to.
static bool run_step(const Suite *suite, json_object *command, bool quiet, GString *log,
                     GError **error) {
    g_autoptr(Child) builder =
        child_start(BUILDER_ROLE, (const char *const *)suite->environment, error);
    g_autoptr(json_object) job = child_request("run");
    const char *folder = path_absolute(path_folder(suite->info.file));
    if (!builder)
        return false;
    json_set(job, "arguments", json_object_get(command));
    json_set_text(job, "folder", folder);
    json_set_integer(job, "watch", log ? WATCH_CONTENTS : WATCH_NOTHING);
    g_auto(GStrv) words = json_get_texts(job, "arguments");
    g_autofree char *shown = g_strjoinv(" ", words);
    if (!quiet)
        say("Preparing in %s: %s", folder, shown);
    child_send(builder, job);
    ChildFault fault;
    g_autoptr(json_object) reply = child_receive(builder, PREPARE_TIMEOUT_S, &fault);
    const char *failure = reply ? json_get_text(reply, "error") : fault.how;
    g_autofree char *output = child_output(builder);
    if (log && json_get(reply, "reads"))
        g_string_append(log, json_object_get_string(json_get(reply, "reads")));
    return !failure ||
           fail(error,
                "%s: the prepare step '%s' failed (%s); fix it or the tree that it builds\n%s",
                suite->info.file, shown, failure, output);
}

static bool run_step_somehow(const Suite *suite, json_object *command, bool quiet, GString *log,
                             GError **error) {
    if (run_step(suite, command, quiet, log, error))
        return true;
    // The first line is our own.
    const char *output = strchr((*error)->message, '\n');
    if (!log || !output || !complains_of_watching(output))
        return false;
    g_clear_error(error);
    log_unknown(log);
    return run_step(suite, command, quiet, NULL, error);
}

// Shards that share a checkout take turns.
static bool prepare(Suite *suite, const Settings *settings, GString *log, GError **error) {
    const char *turn =
        path_join(cache_path("locks"), digest_text(path_absolute(path_folder(suite->info.file))));
    LockWait wait = {"Waiting for another run's prepare step.", PREPARE_TIMEOUT_S};
    // A cache that cannot be written is no reason to stop.
    bool takes_turns = json_length(suite->prepare) && folder_make(path_folder(turn), NULL) &&
                       access(path_folder(turn), W_OK) == 0;
    g_autoptr(FileLock) lock = takes_turns ? file_lock_tidily(turn, &wait, error) : NULL;
    if (takes_turns && !lock)
        return false;
    bool succeeded = true;
    suite->preparation.start_s = wall_clock_s();
    for (size_t i = 0; succeeded && i < json_length(suite->prepare); i++)
        succeeded =
            run_step_somehow(suite, json_at(suite->prepare, i), settings->quiet, log, error);
    suite->preparation.end_s = wall_clock_s();
    return succeeded;
}

bool prepare_working_tree(Suite *suite, const Settings *settings, GError **error) {
    gint64 start_ns = outputs_clock_ns();
    bool is_prepared = prepare(suite, settings, NULL, error);
    if (json_length(suite->prepare))
        outputs_remember(suite->info.file, start_ns);
    return is_prepared;
}

// Both sides would use the one copy of a package that the step installs.
static bool prepare_without_installing(Suite *suite, const Settings *settings, GString *log,
                                       GError **error) {
    const char *packages = python_packages_digest(suite->old_tree.checkout);
    bool is_prepared = prepare(suite, settings, log, error);
    if (packages == python_packages_digest(suite->old_tree.checkout))
        return is_prepared;
    g_clear_error(error);
    return fail(
        error,
        "the 'prepare' step of %.10s changed the site-packages of a Python environment that "
        "both sides use. That environment now holds the old revision's package, so install "
        "yours again. Make the step install into its own tree (pip install --target), or "
        "install the package as editable once and take that out of the step",
        suite->info.commit);
}

// Both sides may use what a compiler or Python keeps there, since it is filed under its source.
static bool is_in_a_cache(const char *path) {
    static const char CACHES[] =
        "/(__pycache__|\\.?s?ccache|go-build|\\.nv|\\.triton/cache|\\.cache/(comgr|miopen|zig))/";
    const char *ccache = g_getenv("CCACHE_DIR");
    return (ccache && *ccache && path_is_within(path, ccache)) ||
           g_regex_match_simple(CACHES, path, G_REGEX_RAW, 0);
}

// By its own time, if it is a link. Another shard's step may have written it once more since.
static bool has_changed(const Suite *suite, const char *path) {
    const Preparation *step = &suite->preparation;
    struct stat status;
    if (!step->start_s || lstat(path, &status) != 0)
        return false;
    double changed_s = seconds_of(status.st_ctim);
    return changed_s > step->start_s &&
           (changed_s <= step->end_s || is_output_of_prepare(suite->info.file, path));
}

// Suites in one folder share a step's outputs, and so its records.
static const char *record_file(const Suite *suite, const char *kind) {
    const char *folder = digest_text(path_folder(suite->info.file));
    return old_tree_own_file(suite->old_tree.tree, intern_printf("%s.%s", folder, kind));
}

// A link stays a link, since the step may have replaced just that.
static const char *in_real_folder(const char *path) {
    return path_join(path_real(path_folder(path)), strrchr(path, '/') + 1);
}

// Every revision's tree counts, with the copy of a suite from outside it.
static bool is_of_perfsweep(const char *path) {
    return path_is_within(in_real_folder(path), path_real(cache_path("")));
}

static bool record_outputs(const Suite *suite, const char *log, GError **error) {
    g_autoptr(GString) shared = g_string_new(NULL);
    g_autoptr(GPtrArray) outputs = listed_files(reads_outputs_of_log(log));
    FOR_EACH (const char, path, outputs) {
        const char *const places[] = {in_real_folder(path), path_real(path)};
        // What is written through a link changes its target, but a new link does not.
        bool is_link = places[0] != places[1];
        for (int i = 0; i <= is_link; i++)
            if (!is_of_perfsweep(places[i]) && !is_in_a_cache(places[i]) &&
                (!is_link || has_changed(suite, places[i])))
                g_string_append_printf(shared, "%s\n", places[i]);
    }
    return file_write(record_file(suite, "outputs"), shared->str, -1, error);
}

// The record lasts as long as the tree: make would keep what it built from the file, and not read
// that again.
static bool record_misread(const Suite *suite, const char *log, GError **error) {
    const char *own_program = path_real("/proc/self/exe");
    ReadsScope scope = {.scratch = suite->old_tree.tree};
    g_autoptr(GPtrArray) inputs = listed_files(reads_files_of_log(log, scope));
    FOR_EACH (const char, path, inputs) {
        const char *misuse = old_tree_misuse(suite->old_tree, path);
        if (misuse && path_real(path) != own_program)
            return file_write(record_file(suite, "misread"), misuse, -1, error);
    }
    return true;
}

bool prepare_check_reads(const Suite *suite, GError **error) {
    const char *misuse = file_read_line(record_file(suite, "misread"));
    return !misuse || fail_mixed(error,
                                 "the 'prepare' step of %.10s uses %s. Name it by a relative path "
                                 "or by a variable such as PATH, so that each side finds its own. "
                                 "If it is meant for both sides, move it out of the checkout",
                                 suite->info.commit, misuse);
}

bool prepare_recall(Suite *suite) {
    const char *outputs = file_read_line(record_file(suite, "outputs"));
    suite->preparation.shared_outputs =
        outputs && *outputs ? intern_printf("\n%s\n", outputs) : NULL;
    return outputs != NULL;
}

bool prepare_revision(Suite *suite, const Settings *settings, GError **error) {
    g_autoptr(GString) log = g_string_new(NULL);
    bool is_prepared = prepare_without_installing(suite, settings, log, error);
    suite->preparation.was_all_seen =
        *log->str != TOUCH_UNKNOWN && !strstr(log->str, intern_printf("\n%c", TOUCH_UNKNOWN));
    if (!record_misread(suite, log->str, is_prepared ? error : NULL) || !is_prepared ||
        !record_outputs(suite, log->str, error))
        return false;
    prepare_recall(suite);
    return true;
}

static bool wrote(const Suite *suite, const char *path) {
    const Preparation *step = &suite->preparation;
    g_autofree char *line = g_strconcat("\n", path, "\n", NULL);
    if (step->shared_outputs && strstr(step->shared_outputs, line))
        return true;
    if (step->was_all_seen || !has_changed(suite, path) || is_in_a_cache(path))
        return false;
    // A person may edit the working tree while a revision is prepared.
    bool is_revision = suite->old_tree.checkout != NULL;
    return !is_revision || !(is_of_perfsweep(path) || is_in_working_tree(suite->old_tree, path));
}

bool prepare_may_have_shared_outputs(const Suite *suite) {
    const Preparation *step = &suite->preparation;
    return step->shared_outputs ||
           (json_length(suite->prepare) && step->start_s && !step->was_all_seen);
}

bool prepare_wrote_shared_file(const Suite *suite, const char *path) {
    return prepare_may_have_shared_outputs(suite) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           (wrote(suite, in_real_folder(path_absolute(path))) || wrote(suite, path_real(path)));
}
