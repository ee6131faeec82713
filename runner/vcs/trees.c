#include "vcs/trees.h"

#include "base/files.h"
#include "base/text.h"
#include "build/backend.h"
#include "vcs/borrowing.h"
#include "vcs/counterpart.h"
#include "vcs/git.h"
#include "vcs/prepare.h"
#include "vcs/repository.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

enum { MOST_TREES = 8 };

Suite *open_suite(const char *file, const DeviceFacts *device, const Settings *settings,
                  GError **error) {
    g_autoptr(Suite) suite =
        suite_load(file, device, (SuiteInputs){settings->parameters, settings->shapes}, error);
    return suite && prepare_working_tree(suite, settings, error) ? g_steal_pointer(&suite) : NULL;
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

// No variables have this digest.
void discard_tree(const Suite *suite) {
    file_write(old_tree_own_file(suite->old_tree.tree, "variables"), "discarded", -1, NULL);
}

// Only the last preparation counts: other commands may have built over an earlier one.
static bool prepare_once(Suite *suite, const Needs *needs, const Settings *settings,
                         GError **error) {
    const char *variables_file = old_tree_own_file(suite->old_tree.tree, "variables");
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
    if (file_read_line(stamp) == steps && prepare_recall(suite))
        return true;
    path_remove(stamp);
    g_autoptr(GPtrArray) sources = needs ? borrowing_before_prepare(needs, suite->old_tree) : NULL;
    return file_write(variables_file, variables_digest(), -1, error) &&
           prepare_revision(suite, settings, error) &&
           (!sources || borrowing_after_prepare(suite->old_tree, sources, error)) &&
           file_write(stamp, steps, -1, error);
}

// A tree of the cache, and what is asked of it.
typedef struct {
    const char *file, *commit;
    const char *home; // its folder in the cache
    OldTree old;
    const Needs *needs; // NULL if it borrows nothing
} Opening;

// Gives a lock that keeps the tree from being removed. The caller holds the home's own lock.
static FileLock *export_once(const Opening *opening, GError **error) {
    const char *home = opening->home, *tree = opening->old.tree;
    const char *exported = path_join(home, "exported");
    drop_if_prepared_otherwise(home, old_tree_own_file(tree, "variables"));
    g_autoptr(FileLock) in_use = file_lock_shared(path_join(home, "users"), error);
    if (!in_use)
        return NULL;
    utime(home, NULL);
    if (!path_exists(exported)) {
        trim_trees();
        path_remove(path_join(home, "tree"));
        if (!git_export(opening->old.checkout, opening->commit, tree, error) ||
            !file_write(exported, "", -1, error))
            return NULL;
    }
    return old_tree_equip(tree, error) ? g_steal_pointer(&in_use) : NULL;
}

static Suite *load_in_tree(const Opening *opening, const DeviceFacts *device,
                           const Settings *settings, GError **error) {
    SuiteInputs inputs = {settings->parameters, settings->shapes, opening->old,
                          .is_borrowed = opening->needs};
    if (!opening->needs)
        return load_counterpart(opening->file, opening->commit, device, inputs, error);
    const char *copy = borrow_suite(opening->needs, opening->old, error);
    return copy ? suite_load(copy, device, inputs, error) : NULL;
}

// Gives NULL and no error if the revision lacks the suite and borrows nothing.
static Suite *open_in_tree(const Opening *opening, const DeviceFacts *device,
                           const Settings *settings, GError **error) {
    LockWait wait = {"Waiting for another run to prepare that commit.", PREPARE_TIMEOUT_S};
    g_autoptr(FileLock) lock = folder_make(opening->home, error)
                                   ? file_lock(path_join(opening->home, "lock"), &wait, error)
                                   : NULL;
    g_autoptr(FileLock) in_use = lock ? export_once(opening, error) : NULL;
    g_autoptr(Suite) suite = in_use ? load_in_tree(opening, device, settings, error) : NULL;
    if (!suite)
        return NULL;
    suite->info.commit = opening->commit;
    suite->tree_in_use = g_steal_pointer(&in_use);
    if (!prepare_once(suite, opening->needs, settings, error))
        return NULL;
    if (opening->needs && !borrow_the_rest(opening->needs, suite, error))
        return NULL;
    return g_steal_pointer(&suite);
}

// Each set of borrowed files has a tree of its own, so that no run sees another's.
static Suite *open_borrowed(const char *file, const char *top, const char *commit,
                            const DeviceFacts *device, const Settings *settings, GError **error) {
    g_autoptr(Needs) needs = needs_find(file, top, commit, device, settings, error);
    if (!needs)
        return NULL;
    FOR_EACH (const Need, need, needs->list)
        if (need->earlier_name && !settings->quiet)
            say("In %.10s, %s stands for %s.", commit, need->earlier_name, need->name);
    const char *home =
        path_join(cache_path("trees"), intern_printf("%s-%s", commit, needs_digest(needs)));
    OldTree old = {top, path_join(home, "tree", top), needs->suite_home};
    Suite *suite =
        open_in_tree(&(Opening){file, commit, home, old, needs}, device, settings, error);
    if (!suite)
        g_prefix_error(error, "%.10s lacks %s, and does not work with a copy of it: ", commit,
                       file);
    return suite;
}

Suite *open_suite_at(const char *file, const char *revision, const DeviceFacts *device,
                     const Settings *settings, GError **error) {
    const char *top = repository_find(file, device, settings, error);
    const char *commit = top ? git_commit(top, revision, error) : NULL;
    if (!commit)
        return NULL;
    if (path_is_within(path_real(path_folder(file)), top) &&
        may_have_counterpart(top, commit, file)) {
        const char *home = path_join(cache_path("trees"), commit);
        Opening opening = {file, commit, home, {top, path_join(home, "tree")}};
        Suite *own = open_in_tree(&opening, device, settings, error);
        if (own || *error)
            return own;
    }
    return open_borrowed(file, top, commit, device, settings, error);
}
