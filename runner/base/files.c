#include "base/files.h"

#include "base/memo.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <gio/gio.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_folder(const char *path) {
    return intern_take(g_path_get_dirname(path));
}

const char *path_absolute(const char *path) {
    return intern_take(g_canonicalize_filename(path, NULL));
}

const char *path_real(const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? intern(resolved) : path_absolute(path);
}

bool path_exists(const char *path) {
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool path_is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 &&
           (!path[length] || path[length] == '/' || length == 1);
}

static Memo inputs;

void input_remember(const char *path) {
    memo_keep(&inputs, path_real(path), "");
}

bool is_input(const char *path) {
    return memo_recall(&inputs, path_real(path));
}

void inputs_forget(void) {
    memo_clear(&inputs);
    inputs = (Memo){0};
}

const char *cache_path(const char *name) {
    return path_absolute(path_join(g_get_user_cache_dir(), "perfsweep", name));
}

bool fail_errno(GError **error, const char *action, const char *path) {
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot %s %s: %s", action,
                path, g_strerror(errno));
    return false;
}

GBytes *file_read(const char *path, GError **error) {
    char *data;
    gsize size;
    return g_file_get_contents(path, &data, &size, error) ? g_bytes_new_take(data, size) : NULL;
}

const char *file_read_line(const char *path) {
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? intern_take(g_strstrip(text)) : NULL;
}

bool file_write(const char *path, const void *data, gssize size, GError **error) {
    GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    return g_file_set_contents_full(path, data ? data : "", size, flags, 0666, error);
}

bool file_write_durably(const char *path, const void *data, gssize size, GError **error) {
    GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE;
    return g_file_set_contents_full(path, data, size, flags, 0666, error);
}

bool folder_make(const char *path, GError **error) {
    return g_mkdir_with_parents(path, 0777) == 0 || fail_errno(error, "create the folder", path);
}

bool folder_sync(const char *path, GError **error) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    // Some file systems have no such thing.
    bool synced = (folder >= 0 && (fsync(folder) == 0 || errno == EINVAL)) ||
                  fail_errno(error, "write", path);
    if (folder >= 0)
        close(folder);
    return synced;
}

GPtrArray *folder_list(const char *path) {
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(names, (char *)intern(name));
    sort_texts(names);
    return names;
}

void folder_remove_matching(const char *path, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(intern_printf("^(%s)$", pattern), G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) names = folder_list(path);
    FOR_EACH (const char, name, names)
        if (g_regex_match(regex, name, 0, NULL) && !is_input(path_join(path, name)))
            unlink(path_join(path, name));
    rmdir(path);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED) {
    remove(path);
    return 0;
}

void path_remove(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

GPtrArray *resources_extract(const char *from, const char *to, GError **error) {
    g_auto(GStrv) names = g_resources_enumerate_children(path_join("/perfsweep", from),
                                                         G_RESOURCE_LOOKUP_FLAGS_NONE, error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (char **name = names; names && *name; name++) {
        g_ptr_array_add(paths, (char *)path_join(to, *name));
        if (path_exists(path_join(to, *name))) {
            fail(error, "%s is there already; name another folder", path_join(to, *name));
            return NULL;
        }
    }
    if (!names || !folder_make(to, error))
        return NULL;
    FOR_EACH (const char, path, paths)
        if (!file_write(path, resource_text(path_join(from, names[path_index])), -1, error))
            return NULL;
    sort_texts(paths);
    return g_steal_pointer(&paths);
}

char *file_read_text(const char *path, GError **error) {
    input_remember(path);
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > 1 << 30) {
        fail(error, "%s is larger than the limit of 1 GiB; split it", path);
        return NULL;
    }
    g_autofree char *text = NULL;
    gsize size;
    const char *end;
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    if (g_utf8_validate_len(text, size, &end))
        return text_after_bom(text) != text ? g_strdup(text_after_bom(text))
                                            : g_steal_pointer(&text);
    int line = 1;
    for (const char *c = text; c < end; c++)
        line += *c == '\n';
    fail(error, "%s:%d: this is not UTF-8 text; save the file as UTF-8", path, line);
    return NULL;
}

bool file_save(const char *folder, const char *name, GString *text, GError **error) {
    g_autoptr(GString) owned = text;
    return file_write(path_join(folder, name), owned->str, (gssize)owned->len, error);
}

bool path_is_of_system(const char *path) {
    static const char *const FOLDERS[] = {"/usr", "/lib", "/lib64", "/bin", "/sbin", "/etc", NULL};
    for (const char *const *folder = FOLDERS; *folder; folder++)
        if (path_is_within(path, *folder))
            return true;
    return false;
}

void add_listed_files(GPtrArray *files, const char *list) {
    g_auto(GStrv) lines = g_strsplit(list ? list : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            g_ptr_array_add(files, (char *)intern(*line));
}

GPtrArray *listed_files(const char *list) {
    GPtrArray *files = g_ptr_array_new();
    add_listed_files(files, list);
    return files;
}
