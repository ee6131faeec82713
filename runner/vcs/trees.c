#include "vcs/trees.h"

#include "base/child.h"
#include "base/files.h"
#include "base/python.h"
#include "base/text.h"
#include "build/backend.h"
#include "build/builder.h"
#include "vcs/counterpart.h"
#include "vcs/git.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

// Building a compiler can take hours. The step is not a case, so --timeout does not apply.
static const double PREPARE_TIMEOUT_S = 24 * 3600;

enum { MOST_TREES = 8 };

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
static bool prepare(const Suite *suite, const Settings *settings, GError **error) {
    const char *turn =
        path_join(cache_path("locks"), digest_text(path_absolute(path_folder(suite->info.file))));
    LockWait wait = {"Waiting for another run's prepare step.", PREPARE_TIMEOUT_S};
    // A cache that cannot be written is no reason to stop.
    bool takes_turns = json_length(suite->prepare) && folder_make(path_folder(turn), NULL) &&
                       access(path_folder(turn), W_OK) == 0;
    g_autoptr(FileLock) lock = takes_turns ? file_lock_tidily(turn, &wait, error) : NULL;
    if (takes_turns && !lock)
        return false;
    for (size_t i = 0; i < json_length(suite->prepare); i++)
        if (!run_step(suite, json_at(suite->prepare, i), settings->quiet, error))
            return false;
    return true;
}

Suite *open_suite(const char *file, const DeviceFacts *device, const Settings *settings,
                  GError **error) {
    g_autoptr(Suite) suite =
        suite_load(file, device, (SuiteInputs){settings->parameters, settings->shapes}, error);
    return suite && prepare(suite, settings, error) ? g_steal_pointer(&suite) : NULL;
}

// Both sides would use the one copy of a package that the step installs.
static bool prepare_revision(const Suite *suite, const Settings *settings, GError **error) {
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

static double last_used_s(const char *home) {
    struct stat status;
    return stat(home, &status) == 0 ? seconds_of(status.st_mtim) : 0;
}

// A tree with a built toolchain can be tens of gigabytes. One that a run holds is never removed.
static void trim_trees(void) {
    g_autoptr(GPtrArray) commits = folder_list(cache_path("trees"));
    FOR_EACH (const char, commit, commits) {
        const char *home = path_join(cache_path("trees"), commit);
        int newer = 0;
        FOR_EACH (const char, other, commits)
            newer += last_used_s(path_join(cache_path("trees"), other)) > last_used_s(home);
        g_autoptr(FileLock) unused =
            newer >= MOST_TREES ? file_lock(path_join(home, "users"), NULL, NULL) : NULL;
        if (unused) {
            path_remove(path_join(home, "exported"));
            path_remove(home);
        }
    }
}

static const char *variables_digest(void) {
    g_autoptr(json_object) no_changes = json_object_new_object();
    return request_environment_digest(no_changes, variable_may_matter);
}

// Preparing again would not do: make keeps what it built with other flags.
static void drop_if_prepared_otherwise(const char *home, const char *variables_file) {
    const char *variables = file_read_line(variables_file);
    g_autoptr(FileLock) unused = variables && variables != variables_digest()
                                     ? file_lock(path_join(home, "users"), NULL, NULL)
                                     : NULL;
    if (unused)
        path_remove(path_join(home, "exported"));
}

// Only the last preparation counts: other commands may have built over an earlier one.
static bool prepare_once(const Suite *suite, const char *variables_file, const Settings *settings,
                         GError **error) {
    const char *stamp =
        old_tree_own_file(suite->old_tree.tree, digest_text(path_folder(suite->info.file)));
    const char *steps = digest_text(json_compact(suite->prepare));
    const char *variables = file_read_line(variables_file);
    if (!json_length(suite->prepare))
        return true;
    if (variables && variables != variables_digest())
        return fail(error,
                    "another run is using %.10s, which it prepared with other environment "
                    "variables; wait for it to end, or give this run another XDG_CACHE_HOME",
                    suite->info.commit);
    if (file_read_line(stamp) == steps)
        return true;
    path_remove(stamp);
    return file_write(variables_file, variables_digest(), -1, error) &&
           prepare_revision(suite, settings, error) && file_write(stamp, steps, -1, error);
}

Suite *open_suite_at(const char *file, const char *revision, const DeviceFacts *device,
                     const Settings *settings, GError **error) {
    const char *top = git_top(file, error), *commit = top ? git_commit(top, revision, error) : NULL;
    if (!commit)
        return NULL;
    const char *home = path_join(cache_path("trees"), commit), *tree = path_join(home, "tree"),
               *exported = path_join(home, "exported"),
               *variables_file = old_tree_own_file(tree, "variables");
    LockWait wait = {"Waiting for another run to prepare that commit.", PREPARE_TIMEOUT_S};
    g_autoptr(FileLock) lock =
        folder_make(home, error) ? file_lock(path_join(home, "lock"), &wait, error) : NULL;
    if (!lock)
        return NULL;
    drop_if_prepared_otherwise(home, variables_file);
    g_autoptr(FileLock) in_use = file_lock_shared(path_join(home, "users"), error);
    if (!in_use)
        return NULL;
    utime(home, NULL);
    if (!path_exists(exported)) {
        trim_trees();
        path_remove(tree);
        if (!git_export(top, commit, tree, error) || !file_write(exported, "", -1, error))
            return NULL;
    }
    if (!old_tree_equip(tree, error))
        return NULL;
    SuiteInputs inputs = {settings->parameters, settings->shapes, {top, tree}};
    g_autoptr(Suite) suite = load_counterpart(file, commit, device, inputs, error);
    if (!suite)
        return NULL;
    suite->info.commit = commit;
    suite->tree_in_use = g_steal_pointer(&in_use);
    return prepare_once(suite, variables_file, settings, error) ? g_steal_pointer(&suite) : NULL;
}
