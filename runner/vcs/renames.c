#include "vcs/renames.h"

#include "base/files.h"
#include "vcs/git.h"

// The cells of a line in which git tells of a rename.
enum { KIND, FROM, TO, CELLS };

struct Renames {
    const char *top, *commit;
    GStrv gone; // the revision's files that the working tree has lost
};

Renames *renames_new(const char *top, const char *commit) {
    return g_memdup2(&(Renames){top, commit, git_files_gone(top, commit)}, sizeof(Renames));
}

void renames_free(Renames *renames) {
    g_strfreev(renames->gone);
    g_free(renames);
}

// Follows the lines back from the name, to a file that has gone.
static const char *trace_back(const Renames *renames, char **lines, const char *name) {
    for (; lines && *lines; lines++) {
        g_auto(GStrv) cells = g_strsplit(*lines, "\t", -1);
        if (g_strv_length(cells) != CELLS || *cells[KIND] != 'R' || !g_str_equal(cells[TO], name))
            continue;
        name = intern(cells[FROM]);
        if (g_strv_contains((const char *const *)renames->gone, name))
            return name;
    }
    return NULL;
}

// The commits show a file that moved and was rewritten later. Its contents show any other move.
const char *renames_earlier_name(Renames *renames, const char *path, GError **error) {
    if (!*renames->gone || !path_is_within(path, renames->top))
        return NULL;
    const char *name = path + strlen(renames->top) + 1;
    g_auto(GStrv) committed = git_renames_of(renames->top, renames->commit, name);
    const char *earlier = trace_back(renames, committed, name);
    if (earlier)
        return earlier;
    g_auto(GStrv) alike = git_renames(renames->top, renames->commit, name, error);
    return trace_back(renames, alike, name);
}

static bool has_function(const char *text, const char *name) {
    return text && g_regex_match_simple(intern_printf("\\b%s\\s*\\(", name), text, G_REGEX_RAW, 0);
}

// Whether a file of the revision, of the same kind, had the function and has lost it since.
static bool has_moved_out(const Renames *renames, const char *function, const char *ending) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, (char *)function);
    g_auto(GStrv) holders = git_files_with_words(renames->top, renames->commit, words, ending);
    for (char **holder = holders; *holder; holder++) {
        g_autofree char *then = git_file_text(renames->top, renames->commit, *holder);
        g_autofree char *now = NULL;
        g_file_get_contents(path_join(renames->top, *holder), &now, NULL, NULL);
        if (has_function(then, function) && !has_function(now, function))
            return true;
    }
    return false;
}

bool renames_may_hide(Renames *renames, const char *path, const char *text, GPtrArray *entries) {
    const char *name = strrchr(path, '/') + 1, *ending = strrchr(name, '.');
    if (!ending || !path_is_within(path, renames->top))
        return false;
    for (char **gone = renames->gone; *gone; gone++) {
        g_autofree char *gone_name = g_path_get_basename(*gone);
        if (g_str_equal(gone_name, name))
            return true;
    }
    FOR_EACH (const char, entry, entries) {
        // Every wrapper of a library has the functions of <perfsweep/library.h>.
        bool is_kernel = !g_str_has_prefix(entry, "perfsweep_");
        if (is_kernel && has_function(text, entry) && has_moved_out(renames, entry, ending))
            return true;
    }
    return false;
}
