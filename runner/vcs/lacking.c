#include "vcs/lacking.h"

#include "base/files.h"
#include "build/backend.h"
#include "vcs/git.h"

// All of the old side's own files lie below this.
static const char *root_of(OldTree old) {
    return old.suite_home ? old_tree_mirror(old, "") : old.tree;
}

// The working tree's twin of a path that the old tree lacks, or NULL.
static const char *only_in_checkout(OldTree old, const char *path) {
    const char *root = path_is_within(path, root_of(old)) ? root_of(old) : path_real(root_of(old));
    if (!path_is_within(path, root) || path_exists(path))
        return NULL;
    const char *twin =
        intern_printf("%s%s", old.suite_home ? "" : old.checkout, path + strlen(root));
    return path_exists(twin) ? path_absolute(twin) : NULL;
}

// A path is an entry of a list, or a word of a command.
static const char *lacking_in_value(OldTree old, const char *value) {
    const char *root = root_of(old);
    for (const char *at = value; (at = strstr(at, root)); at++) {
        const char *start = g_str_has_prefix(at, old.tree) ? old.tree : root;
        const char *rest = at + strlen(start);
        const char *entry = intern_printf("%s%s", start, intern_until(rest, ":"));
        const char *word = intern_printf("%s%s", start, intern_until(rest, ": \t\"',;"));
        const char *twin = only_in_checkout(old, entry);
        if (twin || (!path_exists(entry) && (twin = only_in_checkout(old, word))))
            return twin;
    }
    return NULL;
}

static const char *lacking_by_variable(const Suite *old) {
    g_autoptr(GString) found = g_string_new(NULL);
    for (char **setting = old->environment; *setting; setting++) {
        const char *name = intern_until(*setting, "=");
        const char *path =
            variable_may_matter(name) ? lacking_in_value(old->old_tree, *setting) : NULL;
        if (path)
            g_string_append_printf(found, "%s%s, which %s names", found->len ? ", or " : "", path,
                                   name);
    }
    return found->len ? intern(found->str) : NULL;
}

// A file that git tracks now may be the very fix of a broken revision.
static const char *lacking_by_search(OldTree old, const Build *build) {
    g_autoptr(GPtrArray) paths = listed_files(build->missed);
    FOR_EACH (const char, path, paths) {
        const char *twin = only_in_checkout(old, path);
        if (twin && build->log && g_file_test(twin, G_FILE_TEST_IS_REGULAR) &&
            strstr(build->log, strrchr(twin, '/') + 1) && !git_tracks(old.checkout, twin))
            return twin;
    }
    return NULL;
}

static bool refuse(const char *what, const char *note, const char *lacking, GError **error) {
    return fail(error,
                "%s of the old side failed (%s). The cause may be that the old revision lacks %s. "
                "Commit it, make it in the suite's 'prepare' step, or keep it outside the checkout",
                what, note, lacking);
}

bool check_failed_build(const Suite *old, const char *request, const Build *build, GError **error) {
    g_autoptr(json_object) parsed = json_parse(request);
    if (!old || json_get_text(parsed, "tree") != old->old_tree.tree)
        return true;
    const char *lacking = lacking_by_variable(old);
    lacking = lacking ? lacking : lacking_by_search(old->old_tree, build);
    return !lacking || refuse("a build", build->note, lacking, error);
}

bool check_old_result(const Suite *old, const Result *result, GError **error) {
    const char *lacking = old && result->status == STATUS_CRASHED ? lacking_by_variable(old) : NULL;
    return !lacking || refuse("a case", result->note, lacking, error);
}
