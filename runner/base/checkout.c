#include "base/checkout.h"

#include "base/files.h"
#include "base/python.h"

// `path` has its links resolved.
static bool is_part_of(const char *checkout, const char *path) {
    if (!checkout || !path_is_within(path, checkout) || strstr(path + strlen(checkout), "/.git/"))
        return false;
    const char *const ours[] = {g_get_user_cache_dir(), g_get_tmp_dir()};
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++) {
        const char *folder = path_real(ours[i]);
        if (path_is_within(path, folder) && !path_is_within(checkout, folder))
            return false;
    }
    for (const char *folder = path; strlen(folder) > strlen(checkout); folder = path_folder(folder))
        if (python_is_environment(folder))
            return false;
    return true;
}

bool is_in_working_tree(OldTree old, const char *path) {
    return is_part_of(old.checkout, path) || is_part_of(old.suite_home, path);
}

// A suite may lie loose in the home folder or in /tmp, beside much that is not its own.
static const char *own_suite_home(OldTree old) {
    bool is_shared =
        old.suite_home && (path_is_within(path_real(g_get_home_dir()), old.suite_home) ||
                           path_is_within(path_real(g_get_tmp_dir()), old.suite_home));
    return is_shared ? NULL : old.suite_home;
}

const char *old_tree_mirror(OldTree old, const char *path) {
    int root_length = (int)(strlen(old.tree) - strlen(old.checkout));
    return intern_printf("%.*s%s", root_length, old.tree, path);
}

// An output that is yet to be made may be named through a link too.
static const char *with_links_resolved(const char *path) {
    const char *existing = path;
    while (!path_exists(existing))
        existing = path_folder(existing);
    return path_join(path_real(existing), path + strlen(existing));
}

const char *old_tree_path(OldTree old, const char *path) {
    if (!old.checkout || !g_path_is_absolute(path))
        return path;
    // A link in the checkout has its own twin in the revision, and one outside may lead in.
    const char *plain = path_absolute(path);
    const char *place = path_is_within(plain, old.checkout) ? plain : with_links_resolved(plain);
    if (is_part_of(old.checkout, place))
        return intern_printf("%s%s", old.tree, place + strlen(old.checkout));
    return is_part_of(own_suite_home(old), place) ? old_tree_mirror(old, place) : path;
}

// Of the path at the start of the text. The folders that matter may have spaces in their names.
static size_t path_length(OldTree old, const char *text) {
    const char *const folders[] = {old.tree, old.checkout, old.suite_home};
    size_t known = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (folders[i] && g_str_has_prefix(text, folders[i]))
            known = MAX(known, strlen(folders[i]));
    return known + strcspn(text + known, " \t\n\"',;:=()<>|&");
}

const char *old_tree_text(OldTree old, const char *text) {
    g_autoptr(GString) led = g_string_new(NULL);
    for (const char *start; old.checkout && (start = strchr(text, '/'));) {
        size_t length = path_length(old, start);
        const char *path = intern_printf("%.*s", (int)length, start);
        const char *moved = old_tree_path(old, path);
        g_string_append_len(led, text, start - text);
        g_string_append(led, moved);
        if (moved != path && g_str_has_suffix(path, "/"))
            g_string_append_c(led, '/');
        text = start + length;
    }
    return intern(g_string_append(led, text)->str);
}

static const char *value_for_old_side(OldTree old, const char *value) {
    g_auto(GStrv) entries = g_strsplit(value, ":", -1);
    for (char **entry = entries; *entry; entry++) {
        const char *moved = old_tree_path(old, *entry);
        moved = moved == *entry ? old_tree_text(old, *entry) : moved;
        g_free(*entry);
        *entry = g_strdup(moved);
    }
    return intern_take(g_strjoinv(":", entries));
}

const char *old_tree_own_file(const char *tree, const char *name) {
    return path_join(tree, ".git", "perfsweep", name);
}

static const char PYTHON_HOOK[] = "python/sitecustomize.py";

bool old_tree_equip(const char *tree, GError **error) {
    const char *hook = old_tree_own_file(tree, PYTHON_HOOK);
    return folder_make(path_folder(hook), error) &&
           file_write(hook, resource_text(PYTHON_HOOK), -1, error);
}

// What the Python hook must move, or "". Folders put first on PYTHONPATH would not do: a module
// that the revision lacks there would still come from the working tree.
static const char *editable_moves(OldTree old) {
    g_autoptr(GString) moves = g_string_new(NULL);
    g_autoptr(GPtrArray) paths = python_editable_paths(old.checkout);
    FOR_EACH (const char, path, paths)
        if (old_tree_path(old, path) != path)
            g_string_append_printf(moves, "%s\n%s\n", path, old_tree_path(old, path));
    return intern(moves->str);
}

GStrv old_tree_environment(OldTree old) {
    static const char *const OWN[] = {"HOME", "TMPDIR", "OLDPWD", "_", NULL};
    g_autoptr(GStrvBuilder) changes = g_strv_builder_new();
    g_auto(GStrv) names = g_listenv();
    const char *moves = old.checkout ? editable_moves(old) : "";
    if (*moves) {
        const char *hook = path_folder(old_tree_own_file(old.tree, PYTHON_HOOK));
        const char *rest = g_getenv("PYTHONPATH");
        g_strv_builder_add(changes, intern_printf("PERFSWEEP_EDITABLE=%s", moves));
        g_strv_builder_add(changes, rest && *rest ? intern_printf("PYTHONPATH=%s:%s", hook,
                                                                  value_for_old_side(old, rest))
                                                  : intern_printf("PYTHONPATH=%s", hook));
    }
    for (char **name = names; old.checkout && *name; name++) {
        if (g_strv_contains(OWN, *name) || g_str_has_prefix(*name, "XDG_") ||
            g_str_has_prefix(*name, "PERFSWEEP_") || (*moves && g_str_equal(*name, "PYTHONPATH")))
            continue;
        const char *value = value_for_old_side(old, g_getenv(*name));
        if (!g_str_equal(value, g_getenv(*name)))
            g_strv_builder_add(changes, intern_printf("%s=%s", *name, value));
    }
    return g_strv_builder_end(changes);
}

// The working tree's file of that name on a search path, if the revision's tree has none there.
static const char *passed_over(OldTree old, const char *name) {
    static const char *const SEARCH_PATHS[] = {
        "PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH",
        NULL};
    for (const char *const *variable = SEARCH_PATHS; *variable; variable++) {
        g_auto(GStrv) folders = g_strsplit(g_getenv(*variable) ? g_getenv(*variable) : "", ":", -1);
        for (char **folder = folders; *folder; folder++) {
            g_autofree char *file = g_build_filename(*folder, name, NULL);
            if (!g_path_is_absolute(file) || !g_file_test(file, G_FILE_TEST_IS_REGULAR))
                continue;
            const char *moved = old_tree_path(old, *folder);
            if (moved != *folder && !path_exists(path_join(moved, name)))
                return intern(file);
            break;
        }
    }
    return NULL;
}

const char *old_tree_misuse(OldTree old, const char *path) {
    const char *real = path_real(path);
    if (!g_file_test(real, G_FILE_TEST_IS_REGULAR) || path_is_within(real, path_real(old.tree)))
        return NULL;
    if (is_part_of(old.checkout, real) || is_part_of(own_suite_home(old), real))
        return intern_printf("%s, which is a file of the working tree", real);
    const char *lacking = passed_over(old, intern_take(g_path_get_basename(path)));
    return lacking ? intern_printf("%s in place of %s, which the old revision lacks", path, lacking)
                   : NULL;
}

bool old_tree_check_file(OldTree old, const char *path, GError **error) {
    const char *misuse = old_tree_misuse(old, path);
    return !misuse ||
           fail_mixed(
               error,
               "the old side uses %s. Build it in the suite's 'prepare' step, so that each side "
               "has its own. If it is meant for both sides, move it out of the checkout",
               misuse);
}
