#include "vcs/counterpart.h"

#include "vcs/git.h"

// From the top of the checkout, which holds the file.
static const char *path_from_top(const char *top, const char *file) {
    const char *folder = path_real(path_folder(file));
    const char *within = path_join(path_is_within(folder, top) ? folder + strlen(top) : "",
                                   intern_take(g_path_get_basename(file)));
    return within + (*within == '/');
}

// Where the file is in the revision's tree, which may be under an earlier name.
static const char *file_in_tree(const char *top, const char *commit, const char *tree,
                                const char *file) {
    const char *within = path_from_top(top, file);
    return path_join(tree, path_exists(path_join(tree, within)) ? within
                                                                : git_path_at(top, commit, within));
}

bool may_have_counterpart(const char *top, const char *commit, const char *file) {
    g_autofree char *text = git_file_text(top, commit, path_from_top(top, file));
    g_auto(GStrv) earlier_names = text ? NULL : git_lua_files_gone(top, commit);
    return text || *earlier_names;
}

// Lua files that have nothing to do with us are not run. One that does not load may be a module,
// or the suite itself if it holds the name.
static Suite *load_if_named(const char *file, const char *name, const DeviceFacts *device,
                            SuiteInputs inputs, GError **error) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(file, &text, NULL, NULL) ||
        !(strstr(text, "perfsweep") || strstr(text, name)))
        return NULL;
    const char *naming = intern_printf("\\bname\\s*=\\s*[\"']\\Q%s\\E[\"']", name);
    bool must_load = strstr(text, ".suite") && g_regex_match_simple(naming, text, 0, 0);
    g_autoptr(Suite) suite = suite_load(file, device, inputs, must_load ? error : NULL);
    return suite && suite->info.name == name ? g_steal_pointer(&suite) : NULL;
}

// Git sees no rename in a file that was rewritten, or has not been added.
static Suite *load_by_name(const char *file, const char *commit, const DeviceFacts *device,
                           SuiteInputs inputs, GError **error) {
    g_autoptr(Suite) now =
        suite_load(file, device, (SuiteInputs){inputs.parameters, inputs.shapes}, error);
    if (!now)
        return NULL;
    g_autoptr(Suite) found = NULL;
    g_auto(GStrv) paths = git_lua_files_gone(inputs.old_tree.checkout, commit);
    for (char **path = paths; *path && !*error; path++) {
        g_autoptr(Suite) suite = load_if_named(path_join(inputs.old_tree.tree, *path),
                                               now->info.name, device, inputs, error);
        if (suite && found)
            fail(error,
                 "both %s and %s hold a suite named %s; move the one that became %s with git mv, "
                 "and rewrite it in a later change",
                 found->info.file, suite->info.file, now->info.name, file);
        else if (suite)
            found = g_steal_pointer(&suite);
    }
    return *error ? NULL : g_steal_pointer(&found);
}

Suite *load_counterpart(const char *file, const char *commit, const DeviceFacts *device,
                        SuiteInputs inputs, GError **error) {
    const char *old_file =
        file_in_tree(inputs.old_tree.checkout, commit, inputs.old_tree.tree, file);
    return path_exists(old_file) ? suite_load(old_file, device, inputs, error)
                                 : load_by_name(file, commit, device, inputs, error);
}
