#include "vcs/borrowing.h"

#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// Copies are dated 1 January 2000. So make builds anew one that was an output after all, and a
// file with another date is no longer borrowed.
static const time_t BORROWED_DATE = 946684800;

// Lists what `prepare` made, if it read borrowed files and none of the revision's.
static const char BORROWED_OUTPUTS[] = "borrowed-outputs";

static bool is_borrowed_copy(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mtime == BORROWED_DATE;
}

static bool write_copy(const Need *need, const char *copy, GError **error) {
    const struct timespec dates[] = {{.tv_sec = BORROWED_DATE}, {.tv_sec = BORROWED_DATE}};
    if (!file_write(copy, need->text, -1, error))
        return false;
    if (chmod(copy, need->is_executable ? 0755 : 0644) != 0 ||
        utimensat(AT_FDCWD, copy, dates, 0) != 0)
        return fail_errno(error, "write", copy);
    return true;
}

// A link of the revision may lead out of its tree.
static bool stays_in_mirror(OldTree old, const char *copy) {
    const char *folder = path_folder(copy);
    while (!path_exists(folder))
        folder = path_folder(folder);
    return path_is_within(path_real(folder), path_real(old_tree_mirror(old, "")));
}

static bool borrow(const Need *need, OldTree old, GError **error) {
    const char *copy = old_tree_mirror(old, need->path);
    struct stat status;
    if (lstat(copy, &status) == 0 || !stays_in_mirror(old, copy))
        return true;
    if (!folder_make(path_folder(copy), error))
        return false;
    if (need->text)
        return write_copy(need, copy, error);
    if (need->earlier_name)
        return link(path_join(old.tree, need->earlier_name), copy) == 0 ||
               fail_errno(error, "write", copy);
    const char *target = is_in_working_tree(old, need->link_target)
                             ? old_tree_mirror(old, need->link_target)
                             : need->link_target;
    return symlink(target, copy) == 0 || fail_errno(error, "write", copy);
}

const char *borrow_suite(const Needs *needs, OldTree old, GError **error) {
    const Need *suite = needs->list->pdata[0];
    const char *copy = old_tree_mirror(old, suite->path);
    if (is_borrowed_copy(copy))
        path_remove(copy);
    FOR_EACH (const Need, need, needs->list)
        if (need->is_early && !borrow(need, old, error))
            return NULL;
    return copy;
}

static void add_files_below(const char *path, GPtrArray *files) {
    struct stat status;
    if (lstat(path, &status) != 0 || g_str_has_suffix(path, "/.git"))
        return;
    if (S_ISREG(status.st_mode)) {
        g_ptr_array_add(files, (char *)intern(path));
    } else if (S_ISDIR(status.st_mode)) {
        g_autoptr(GPtrArray) names = folder_list(path);
        FOR_EACH (const char, name, names)
            add_files_below(path_join(path, name), files);
    }
}

static GPtrArray *files_in_mirror(OldTree old) {
    GPtrArray *files = g_ptr_array_new();
    add_files_below(path_real(old_tree_mirror(old, "")), files);
    return files;
}

// Each file's time of last access is set back, so that the next read shows in it. That works where
// the step cannot be watched, too.
GPtrArray *borrowing_before_prepare(const Needs *needs, OldTree old) {
    const struct timespec unread[] = {{.tv_sec = 0}, {.tv_nsec = UTIME_OMIT}};
    path_remove(old_tree_own_file(old.tree, BORROWED_OUTPUTS));
    if (needs->list->len == 1)
        return NULL;
    GPtrArray *sources = files_in_mirror(old);
    FOR_EACH (const char, source, sources)
        utimensat(AT_FDCWD, source, unread, 0);
    return sources;
}

// A file system that keeps no times of access shows no read of a borrowed file either. The outputs
// then count as the revision's, and their cases are compared.
static bool read_only_borrowed(GPtrArray *sources) {
    bool read_borrowed = false;
    FOR_EACH (const char, source, sources) {
        struct stat status;
        if (lstat(source, &status) == 0 && status.st_atime == 0)
            continue;
        if (!is_borrowed_copy(source))
            return false;
        read_borrowed = true;
    }
    return read_borrowed;
}

bool borrowing_after_prepare(OldTree old, GPtrArray *sources, GError **error) {
    if (!read_only_borrowed(sources))
        return true;
    g_autoptr(GHashTable) were_there = g_hash_table_new(NULL, NULL);
    FOR_EACH (char, source, sources)
        g_hash_table_add(were_there, source);
    g_autoptr(GPtrArray) files = files_in_mirror(old);
    g_autoptr(GString) outputs = g_string_new(NULL);
    FOR_EACH (const char, file, files)
        if (!g_hash_table_contains(were_there, file))
            g_string_append_printf(outputs, "%s\n", file);
    return file_write(old_tree_own_file(old.tree, BORROWED_OUTPUTS), outputs->str, -1, error);
}

bool borrow_the_rest(const Needs *needs, Suite *suite, GError **error) {
    OldTree old = suite->old_tree;
    Borrowed *borrowed = &suite->borrowed;
    borrowed->files = g_hash_table_new(NULL, NULL);
    borrowed->replacements = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Need, need, needs->list) {
        const char *copy = old_tree_mirror(old, need->path);
        if (!borrow(need, old, error))
            return false;
        if (!is_borrowed_copy(copy))
            continue;
        g_ptr_array_add(names, (char *)need->name);
        g_hash_table_add(borrowed->files, (char *)path_real(copy));
        if (need->replacement)
            g_hash_table_insert(borrowed->replacements, (char *)path_real(copy),
                                (char *)need->replacement);
    }
    sort_texts(names);
    g_ptr_array_add(names, NULL);
    suite->info.borrowed =
        *names->pdata ? intern_take(g_strjoinv(", ", (char **)names->pdata)) : NULL;

    const char *outputs = file_read_line(old_tree_own_file(old.tree, BORROWED_OUTPUTS));
    g_autoptr(GPtrArray) made = listed_files(outputs);
    FOR_EACH (char, output, made)
        g_hash_table_add(borrowed->files, output);
    borrowed->built_in = needs->built_in;
    bool builds_revision = json_length(suite->prepare) && !outputs;
    borrowed->reaches_revision = needs->names_revision || builds_revision ||
                                 g_environ_getenv(suite->environment, "PYTHONPATH");
    return true;
}

// What a script goes on to run or to import is not among a case's files.
static bool runs_scripts(const char *path, bool is_borrowed) {
    g_autofree char *text = NULL;
    if (is_borrowed && g_file_get_contents(path, &text, NULL, NULL))
        return g_str_has_prefix(text, "#!") || g_str_has_suffix(path, ".py");
    return g_regex_match_simple("/((ba|da|z)?sh|env|make|perl|python[\\d.]*)$", path, G_REGEX_RAW,
                                0);
}

const char *why_code_is_new(const Suite *old, GPtrArray *files) {
    if (!old || !old->info.borrowed)
        return NULL;
    const Borrowed *borrowed = &old->borrowed;
    if (borrowed->built_in)
        return borrowed->built_in;
    const char *mirror = path_real(old_tree_mirror(old->old_tree, ""));
    bool uses_revision = false;
    FOR_EACH (const char, file, files) {
        const char *path = path_real(file);
        bool is_borrowed = g_hash_table_contains(borrowed->files, path);
        const char *replacement = g_hash_table_lookup(borrowed->replacements, path);
        if (replacement)
            return replacement;
        if (!is_borrowed && path_is_within(path, mirror) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            uses_revision = true;
        else if (borrowed->reaches_revision && !uses_revision)
            uses_revision = runs_scripts(path, is_borrowed);
    }
    return uses_revision ? NULL : "the revision has none of its files";
}
