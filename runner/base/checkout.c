#include "base/checkout.h"

#include "base/files.h"
#include "base/python.h"

// `path` has its links resolved.
static bool is_in_working_tree(const char *checkout, const char *path) {
    if (!path_is_within(path, checkout) || strstr(path + strlen(checkout), "/.git/"))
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

const char *old_tree_path(OldTree old, const char *path) {
    if (!old.checkout || !g_path_is_absolute(path))
        return path;
    // A link in the checkout has its own twin in the revision, and one outside may lead in.
    const char *plain = path_absolute(path);
    const char *place = path_is_within(plain, old.checkout) ? plain : path_real(path);
    return is_in_working_tree(old.checkout, place)
               ? intern_printf("%s%s", old.tree, place + strlen(old.checkout))
               : path;
}

// For text such as "cc -I/checkout/sdk", in which a path is only a part.
static const char *with_paths_moved(OldTree old, const char *text) {
    g_autoptr(GString) moved = g_string_new(NULL);
    size_t length = strlen(old.checkout);
    for (const char *at; (at = strstr(text, old.checkout)); text = at + length) {
        const char *path =
            intern_printf("%s%s", old.checkout, intern_until(at + length, " \t\"',;"));
        g_string_append_len(moved, text, at - text);
        g_string_append(moved, is_in_working_tree(old.checkout, path) ? old.tree : old.checkout);
    }
    return intern(g_string_append(moved, text)->str);
}

static const char *value_for_old_side(OldTree old, const char *value) {
    g_auto(GStrv) entries = g_strsplit(value, ":", -1);
    for (char **entry = entries; *entry; entry++) {
        const char *moved = old_tree_path(old, *entry);
        moved = moved == *entry ? with_paths_moved(old, *entry) : moved;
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

bool old_tree_check_file(OldTree old, const char *path, GError **error) {
    static const char ADVICE[] =
        "Build it in the suite's 'prepare' step, so that each side has its own. If it is meant for "
        "both sides, move it out of the checkout";
    const char *real = path_real(path);
    if (!g_file_test(real, G_FILE_TEST_IS_REGULAR) || path_is_within(real, path_real(old.tree)))
        return true;
    if (is_in_working_tree(old.checkout, real))
        return fail(error, "the old side uses %s, which is a file of the working tree. %s", real,
                    ADVICE);
    const char *lacking = passed_over(old, intern_take(g_path_get_basename(path)));
    return !lacking ||
           fail(error, "the old side uses %s in place of %s, which the old revision lacks. %s",
                path, lacking, ADVICE);
}
