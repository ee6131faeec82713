#include "vcs/git.h"

#include "base/files.h"
#include "base/process.h"

#define GIT(folder, error, ...)                                                                    \
    intern_take(process_output(                                                                    \
        NULL, TEXTS("git", "--no-optional-locks", "-C", folder, __VA_ARGS__), error))

static GStrv lines_of(const char *output) {
    return g_strsplit(output ? output : "", "\n", -1);
}

static const char *describe(const char *path, const char *pathspec) {
    const char *folder = g_file_test(path, G_FILE_TEST_IS_DIR) ? path : path_folder(path);
    const char *status = GIT(folder, NULL, "status", "--porcelain=v2", "--branch",
                             "--no-ahead-behind", "--untracked-files=no", "--", pathspec);
    static const char HEAD[] = "# branch.oid ";
    if (!status || !g_str_has_prefix(status, HEAD) || !g_ascii_isxdigit(status[strlen(HEAD)]))
        return NULL;
    const char *commit = status + strlen(HEAD);
    bool dirty = strrchr(status, '\n') && strrchr(status, '\n')[1] != '#';
    return intern_printf("%.*s%s", (int)strcspn(commit, "\n"), commit, dirty ? "-dirty" : "");
}

const char *git_describe_suite(const char *file) {
    return describe(file, ".");
}

// A tool lies in a build folder, away from its sources, and is often reached by a link.
const char *git_describe_tool(const char *path) {
    return describe(path_real(path), ":/");
}

const char *git_top(const char *folder, GError **error) {
    return GIT(folder, error, "rev-parse", "--show-toplevel");
}

const char *git_commit(const char *top, const char *revision, GError **error) {
    const char *commit = GIT(top, NULL, "rev-parse", "--verify", "--quiet", "--end-of-options",
                             intern_printf("%s^{commit}", revision));
    if (!commit)
        fail(error,
             "'%s' is not a commit of %s; check its spelling, and in a shallow clone fetch it "
             "first (git fetch origin BRANCH) and name it FETCH_HEAD",
             revision, top);
    return commit;
}

const char *git_path_at(const char *top, const char *commit, const char *path) {
    const char *renames =
        GIT(top, NULL, "-c", "core.quotePath=false", "diff-index", "--find-renames",
            "--diff-filter=R", "--name-status", commit, "--", "*.lua");
    g_auto(GStrv) lines = lines_of(renames);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "\t", -1);
        if (g_strv_length(cells) == 3 && g_str_equal(cells[2], path))
            return intern(cells[1]);
    }
    return path;
}

GStrv git_lua_files_gone(const char *top, const char *commit) {
    const char *paths = GIT(top, NULL, "-c", "core.quotePath=false", "diff-index", "--no-renames",
                            "--diff-filter=DMT", "--name-only", commit, "--", "*.lua");
    return lines_of(paths);
}

bool git_tracks(const char *top, const char *path) {
    return GIT(top, NULL, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path);
}

bool git_sees(const char *top, const char *path) {
    const char *listed = GIT(top, NULL, "--literal-pathspecs", "ls-files", "--cached", "--others",
                             "--exclude-standard", "--", path);
    return listed && *listed;
}

bool git_once_had(const char *top, const char *commit, const char *path) {
    const char *last = GIT(top, NULL, "--literal-pathspecs", "rev-list", "-1", commit, "--", path);
    return last && *last;
}

GStrv git_files(const char *top, const char *commit, GError **error) {
    g_autofree char *paths = process_output(
        top, TEXTS("git", "-c", "core.quotePath=false", "ls-tree", "-r", "--name-only", commit),
        error);
    return paths ? lines_of(paths) : NULL;
}

GStrv git_files_gone(const char *top, const char *commit) {
    return lines_of(GIT(top, NULL, "-c", "core.quotePath=false", "diff-index", "--no-renames",
                        "--diff-filter=D", "--name-only", commit, "--"));
}

GStrv git_files_with_words(const char *top, const char *commit, GPtrArray *words,
                           const char *ending) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "-c", "core.quotePath=false", "grep", "--no-color",
                            "--files-with-matches", "--word-regexp", "--fixed-strings", NULL);
    FOR_EACH (const char, word, words)
        g_strv_builder_add_many(builder, "-e", word, NULL);
    g_strv_builder_add_many(builder, commit, "--", intern_printf("*%s", ending), NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *output =
        words->len ? process_output(top, (const char *const *)argv, NULL) : NULL;
    GStrv files = lines_of(output);
    for (char **file = files; *file; file++) {
        g_autofree char *commit_and_path = *file;
        *file = g_strdup(commit_and_path + strlen(commit) + strlen(":"));
    }
    return files;
}

static const char *git_path(const char *top, const char *name, GError **error) {
    return GIT(top, error, "rev-parse", "--path-format=absolute", "--git-path", name);
}

// Git pairs only files that are in the index, so this one is announced in a copy of it.
static bool announce_file(const char *top, const char *scratch, const char *path, GError **error) {
    const char *index = git_path(top, "index", error), *copy = path_join(scratch, "index");
    g_autoptr(GBytes) entries = index ? file_read(index, error) : NULL;
    if (!entries || !file_write(copy, g_bytes_get_data(entries, NULL),
                                (gssize)g_bytes_get_size(entries), error))
        return false;
    const char *const *command =
        TEXTS("env", intern_printf("GIT_INDEX_FILE=%s", copy),
              intern_printf("GIT_OBJECT_DIRECTORY=%s", scratch),
              intern_printf("GIT_ALTERNATE_OBJECT_DIRECTORIES=%s", git_path(top, "objects", NULL)),
              "git", "-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null",
              "--literal-pathspecs", "add", "--intent-to-add", "--sparse", "--", path);
    return intern_take(process_output(top, command, error));
}

GStrv git_renames(const char *top, const char *commit, const char *path, GError **error) {
    const char *scratch = intern_take(g_dir_make_tmp("perfsweep-XXXXXX", error));
    if (!scratch)
        return NULL;
    const char *const *command =
        TEXTS("env", intern_printf("GIT_INDEX_FILE=%s/index", scratch), "git", "-c",
              "core.quotePath=false", "diff-index", "--find-renames", "-l0", "--diff-filter=R",
              "--name-status", commit, "--");
    g_autofree char *renames =
        announce_file(top, scratch, path, error) ? process_output(top, command, error) : NULL;
    path_remove(scratch);
    return renames ? lines_of(renames) : NULL;
}

GStrv git_renames_of(const char *top, const char *commit, const char *path) {
    return lines_of(GIT(top, NULL, "-c", "core.quotePath=false", "--literal-pathspecs", "log",
                        "--follow", "--no-show-signature", "--format=", "--name-status",
                        intern_printf("%s..HEAD", commit), "--", path));
}

char *git_file_text(const char *top, const char *commit, const char *path) {
    return process_output(
        top, TEXTS("git", "cat-file", "blob", intern_printf("%s:%s", commit, path)), NULL);
}

const char *git_summary(const char *top, const char *commit) {
    const char *summary =
        GIT(top, NULL, "log", "-1", "--no-show-signature", "--format=%h %s", commit);
    return summary ? summary : commit;
}

GStrv git_bisection(const char *top, const char *bad, GPtrArray *goods, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "-C", top, "rev-list", "--bisect-all", bad, "--not",
                            NULL);
    FOR_EACH (const char, good, goods)
        g_strv_builder_add(builder, good);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *output = process_output(NULL, (const char *const *)argv, error);
    GStrv commits = output ? lines_of(output) : NULL;
    for (char **commit = commits; commit && *commit; commit++)
        (*commit)[strcspn(*commit, " ")] = '\0';
    return commits;
}

bool git_is_ancestor(const char *top, const char *older, const char *newer) {
    return GIT(top, NULL, "merge-base", "--is-ancestor", older, newer);
}

GStrv git_descendants(const char *top, const char *older, const char *newer, GError **error) {
    const char *commits = GIT(top, error, "rev-list", "--ancestry-path", newer, "--not", older);
    return commits ? lines_of(commits) : NULL;
}

GStrv git_parents(const char *top, const char *commit) {
    return lines_of(GIT(top, NULL, "rev-parse", intern_printf("%s^@", commit)));
}

const char *git_merge_base(const char *top, const char *one, const char *other) {
    return GIT(top, NULL, "merge-base", one, other);
}

static bool export_submodules(const char *top, const char *folder, GError **error) {
    const char *paths =
        GIT(folder, NULL, "config", "--file", ".gitmodules", "--get-regexp", "\\.path$");
    g_auto(GStrv) lines = lines_of(paths);
    for (char **line = lines; *line; line++) {
        const char *key_end = strstr(*line, ".path "),
                   *path = key_end ? key_end + strlen(".path ") : NULL;
        const char *commit = path ? GIT(folder, NULL, "rev-parse", "--verify", "--quiet",
                                        intern_printf("HEAD:%s", path))
                                  : NULL;
        if (commit && path_exists(path_join(top, path, ".git")) &&
            !git_export(path_join(top, path), commit, path_join(folder, path), error))
            return false;
    }
    return true;
}

static bool write_lines(const char *folder, const char *name, const char *lines, GError **error) {
    return !lines || !*lines ||
           file_write(path_join(folder, ".git", name), intern_printf("%s\n", lines), -1, error);
}

// A repository with the user's objects and tags, for build scripts that ask git their version.
// A worktree would leave an entry in the user's, and a clone of a shallow one lacks its fetches.
static bool borrow_repository(const char *top, const char *commit, const char *folder,
                              GError **error) {
    const char *format = GIT(top, error, "rev-parse", "--show-object-format"),
               *objects = format ? git_path(top, "objects", error) : NULL,
               *shallow = objects ? git_path(top, "shallow", error) : NULL;
    return shallow &&
           GIT(top, error, "init", "--quiet", "--template=", "--object-format", format, folder) &&
           write_lines(folder, "objects/info/alternates", objects, error) &&
           write_lines(folder, "shallow", file_read_line(shallow), error) &&
           write_lines(
               folder, "packed-refs",
               GIT(top, NULL, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"),
               error) &&
           write_lines(folder, "HEAD", commit, error);
}

// Through the user's repository, which alone can fetch what a partial clone or Git LFS has left
// out.
static bool check_out(const char *top, const char *commit, const char *folder, GError **error) {
    const char *const *command =
        TEXTS("env", intern_printf("GIT_INDEX_FILE=%s/.git/index", folder), "git", "-C", top,
              "--work-tree", folder, "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false",
              "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "read-tree",
              "--reset", "-u", "--no-recurse-submodules", commit);
    const char *lacking = intern_take(process_output(NULL, command, error))
                              ? GIT(folder, error, "ls-files", "--deleted")
                              : NULL;
    return lacking && (!*lacking || fail(error, "git could not check out these files of %s: %s",
                                         commit, lacking));
}

bool git_export(const char *top, const char *commit, const char *folder, GError **error) {
    return borrow_repository(top, commit, folder, error) && check_out(top, commit, folder, error) &&
           export_submodules(top, folder, error);
}
