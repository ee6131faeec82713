#include "vcs/prepare.h"

#include "base/child.h"
#include "base/python.h"
#include "build/builder.h"
#include "vcs/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

static double wall_clock_s(void) {
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}

static bool run_step(const Suite *suite, json_object *command, bool quiet, GError **error) {
    g_autoptr(Child) builder =
        child_start(BUILDER_ROLE, (const char *const *)suite->environment, error);
    g_autoptr(json_object) job = child_request("run");
    const char *folder = path_absolute(path_folder(suite->info.file));
    if (!builder)
        return false;
    json_set(job, "arguments", json_object_get(command));
    json_set_text(job, "folder", folder);
    g_auto(GStrv) words = json_get_texts(job, "arguments");
    g_autofree char *shown = g_strjoinv(" ", words);
    if (!quiet)
        say("Preparing in %s: %s", folder, shown);
    child_send(builder, job);
    ChildFault fault;
    g_autoptr(json_object) reply = child_receive(builder, PREPARE_TIMEOUT_S, &fault);
    const char *failure = reply ? json_get_text(reply, "error") : fault.how;
    g_autofree char *output = child_output(builder);
    return !failure ||
           fail(error,
                "%s: the prepare step '%s' failed (%s); fix it or the tree that it builds\n%s",
                suite->info.file, shown, failure, output);
}

// Shards that share a checkout take turns.
static bool prepare(Suite *suite, const Settings *settings, GError **error) {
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
        succeeded = run_step(suite, json_at(suite->prepare, i), settings->quiet, error);
    suite->preparation.end_s = wall_clock_s();
    return succeeded;
}

bool prepare_working_tree(Suite *suite, const Settings *settings, GError **error) {
    gint64 start_ns = outputs_clock_ns();
    bool is_prepared = prepare(suite, settings, error);
    if (json_length(suite->prepare))
        outputs_remember(suite->info.file, start_ns);
    return is_prepared;
}

// Both sides would use the one copy of a package that the step installs.
bool prepare_revision(Suite *suite, const Settings *settings, GError **error) {
    const char *packages = python_packages_digest(suite->old_tree.checkout);
    bool is_prepared = prepare(suite, settings, error);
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

// Another shard's step may have written it once more since.
static bool changed_during_step(const Suite *suite, const char *path, const struct stat *status) {
    const Preparation *step = &suite->preparation;
    double changed_s = seconds_of(status->st_ctim);
    return step->start_s && changed_s > step->start_s && !S_ISDIR(status->st_mode) &&
           (changed_s <= step->end_s || is_output_of_prepare(suite->info.file, path));
}

bool prepare_wrote_shared_file(const Suite *suite, const char *path) {
    struct stat link, file;
    if (lstat(path, &link) != 0 || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    return (changed_during_step(suite, path, &link) || changed_during_step(suite, path, &file)) &&
           !is_in_a_cache(path);
}
