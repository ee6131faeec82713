#include "vcs/product.h"

#include "vcs/git.h"
#include "vcs/survey.h"

static bool is_header(const char *path) {
    return g_regex_match_simple("\\.(h|hh|hpp|hxx|cuh|inc|inl)$", path, G_REGEX_RAW, 0);
}

static bool is_code(const char *path) {
    return is_header(path) ||
           g_regex_match_simple("\\.(c|cc|cpp|cxx|cu|hip)$", path, G_REGEX_RAW, 0);
}

// The set of functions that the file defines for other files to call.
static GHashTable *functions_of(const char *path, const char *text) {
    // A type, the name, its parameters and the start of a body.
    static const char DEFINITION[] =
        "(?:^|(?<=[;}]))%s[^;{}\\n#/]*[\\w>][\\s*&]+"
        "(?!(?:if|for|while|switch|catch|constexpr|operator|main|perfsweep_\\w+)\\b)"
        "(\\w+)\\s*(\\((?:[^()]++|(?2))*\\))[\\s\\w]*\\{";
    const char *not_static = is_header(path) ? "" : "(?![^;{}\\n]*\\bstatic\\b)";
    g_autoptr(GRegex) definition = g_regex_new(intern_printf(DEFINITION, not_static),
                                               G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    GHashTable *functions = g_hash_table_new(NULL, NULL);
    add_matches(functions, definition, text ? text : "");
    return functions;
}

static bool is_called_by_another(const char *function, const Need *need, const Needs *needs) {
    const char *call = intern_printf("\\b%s\\s*[(<]", function);
    FOR_EACH (const Need, other, needs->list)
        if (other != need && other->text && is_code(other->path) &&
            g_regex_match_simple(call, other->text, G_REGEX_RAW, 0))
            return true;
    return false;
}

// One at the top of the checkout has the whole product below it.
static bool is_in_suite_folder(const char *path, const Needs *needs, const char *top) {
    const char *folder = path_folder(((const Need *)needs->list->pdata[0])->path);
    return path_is_within(top, folder) ? path_folder(path) == folder : path_is_within(path, folder);
}

const char *product_replaced_by(const Need *need, const Needs *needs, const char *top,
                                const char *commit, GPtrArray *entries) {
    if (!is_code(need->path) || is_in_suite_folder(need->path, needs, top))
        return NULL;
    if (git_once_had(top, commit, need->path))
        return "was deleted before that revision";
    g_autoptr(GHashTable) defined = functions_of(need->path, need->text);
    g_autoptr(GPtrArray) functions = texts_of_set(defined);
    g_auto(GStrv) holders = git_files_with_words(top, commit, functions, "");
    for (char **holder = holders; *holder; holder++) {
        const char *path = path_join(top, *holder);
        if (!is_code(path) || is_in_suite_folder(path, needs, top))
            continue;
        g_autofree char *old_text = git_file_text(top, commit, *holder), *new_text = NULL;
        g_file_get_contents(path, &new_text, NULL, NULL);
        g_autoptr(GHashTable) then = functions_of(path, old_text);
        g_autoptr(GHashTable) now = functions_of(path, new_text);
        FOR_EACH (const char, function, functions) {
            if (!g_hash_table_contains(then, function))
                continue;
            // Two benchmarks may well give their entries or their helpers the same name.
            bool has_moved = !g_hash_table_contains(now, function);
            bool is_weak = g_regex_match_simple(intern_printf("(?i:weak)[^;{}]*\\b%s\\b", function),
                                                old_text, G_REGEX_RAW, 0);
            bool is_measured = !g_ptr_array_find(entries, function, NULL) &&
                               is_called_by_another(function, need, needs);
            if (has_moved || is_weak || is_measured)
                return intern_printf("defines %s, as the revision's %s does", function, *holder);
        }
    }
    return NULL;
}
