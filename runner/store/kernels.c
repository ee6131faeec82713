#include "store/kernels.h"

#include "base/files.h"
#include "base/fingerprint.h"
#include "base/memo.h"
#include "code/code_object.h"

static const char *file_path(const char *folder, const char *digest, const char *suffix) {
    return path_absolute(intern_printf("%s/kernels/%s.%s", folder, digest, suffix));
}

const char *kernels_blob_path(const char *folder, const char *digest) {
    return file_path(folder, digest, "blob");
}

Kernel kernel_new(const char *digest, const char *path, const Program *program) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(checksum, digest);
    digest_add(checksum, program->text);
    return (Kernel){digest_finish(checksum), digest, path, program};
}

static bool copy_file(const char *from, const char *to, GError **error) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(from, false, error);
    return file && folder_make(path_folder(to), error) &&
           file_write(to, g_mapped_file_get_contents(file), (gssize)g_mapped_file_get_length(file),
                      error);
}

const char *kernels_put_code(const char *folder, const char *digest, GBytes *code, GError **error) {
    const char *path = file_path(folder, digest, "bin");
    bool stored = path_exists(path) || (folder_make(path_folder(path), error) &&
                                        file_write(path, g_bytes_get_data(code, NULL),
                                                   (gssize)g_bytes_get_size(code), error));
    return stored ? path : NULL;
}

// Reading a large library takes a while, so one that this process wrote is not read again.
static Memo written_blobs;

static bool has_blob(const char *path, const char *digest) {
    return path_exists(path) &&
           (memo_recall(&written_blobs, path) || fingerprint_path(path) == digest);
}

static bool put_blob(const char *folder, const char *digest, const char *source, GError **error) {
    const char *path = kernels_blob_path(folder, digest);
    return has_blob(path, digest) ||
           (copy_file(source, path, error) && memo_keep(&written_blobs, path, digest));
}

static bool write_program(const char *folder, const Kernel *kernel, GError **error) {
    const char *path = file_path(folder, kernel->id, "json");
    g_autofree char *text = kernel->digest
                                ? g_strdup_printf("{\"code\":\"%s\",\"launch\":%s}\n",
                                                  kernel->digest, kernel->program->text)
                                : g_strdup_printf("{\"launch\":%s}\n", kernel->program->text);
    return folder_make(path_folder(path), error) && file_write(path, text, -1, error);
}

bool kernels_put(const char *folder, const Kernel *kernel, GError **error) {
    const GArray *libraries = kernel->program->libraries;
    for (guint i = 0; libraries && i < libraries->len; i++) {
        UsedFile library = g_array_index(libraries, UsedFile, i);
        if (!put_blob(folder, library.digest, library.path, error))
            return false;
    }
    return path_exists(file_path(folder, kernel->id, "json")) ||
           write_program(folder, kernel, error);
}

bool kernels_get(const char *folder, const char *id, Kernel *kernel, GError **error) {
    if (!is_digest(id) || !path_exists(file_path(folder, id, "json")))
        return fail(error, "its kernel is not stored");
    g_autoptr(json_object) record = json_read_file(file_path(folder, id, "json"), NULL);
    const char *digest = json_get_text(record, "code");
    const Program *program = program_of(json_get_text(record, "launch"), error);
    if (!program)
        return false;
    *kernel =
        kernel_new(digest, is_digest(digest) ? file_path(folder, digest, "bin") : NULL, program);
    kernel->folder = folder;
    bool has_code = kernel->path || (program->library_file && !digest);
    if (kernel->id != intern(id) || !has_code || !program->step_count)
        return fail(error, "its program is damaged");
    return !kernel->path || path_exists(kernel->path) || fail(error, "its code is not stored");
}

static bool is_whole(const Kernel *kernel, GError **error) {
    g_autoptr(GBytes) code = kernel->path ? file_read(kernel->path, NULL) : NULL;
    if (kernel->path && (!code || code_digest(code) != kernel->digest))
        return fail(error, "its stored code is damaged, or is a Git LFS pointer");
    g_autoptr(GPtrArray) blobs = program_blobs(kernel->program);
    FOR_EACH (const char, digest, blobs)
        if (!has_blob(kernels_blob_path(kernel->folder, digest), digest))
            return fail(error, "its stored %s.blob is missing or damaged, or is a Git LFS pointer",
                        digest);
    return true;
}

bool kernels_copy(const char *from, const char *to, const char *id, GError **error) {
    Kernel kernel;
    if (kernels_get(to, id, &kernel, NULL) && is_whole(&kernel, NULL))
        return true;
    if (!kernels_get(from, id, &kernel, error) || !is_whole(&kernel, error))
        return false;
    g_autoptr(GPtrArray) blobs = program_blobs(kernel.program);
    FOR_EACH (const char, digest, blobs)
        if (!put_blob(to, digest, kernels_blob_path(from, digest), error))
            return false;
    Kernel copy = kernel;
    copy.folder = to;
    copy.path = kernel.path ? file_path(to, kernel.digest, "bin") : NULL;
    if (!is_whole(&copy, NULL) && !copy_file(kernel.path, copy.path, error))
        return false;
    return write_program(to, &kernel, error);
}

void kernels_keep_only(const char *folder, GHashTable *ids) {
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL); // the digests that name files
    GHashTableIter each;
    g_hash_table_iter_init(&each, ids);
    for (void *id; g_hash_table_iter_next(&each, &id, NULL);) {
        Kernel kernel;
        g_hash_table_add(wanted, id);
        if (!kernels_get(folder, id, &kernel, NULL))
            continue;
        g_hash_table_add(wanted, (char *)kernel.digest);
        g_autoptr(GPtrArray) blobs = program_blobs(kernel.program);
        FOR_EACH (char, digest, blobs)
            g_hash_table_add(wanted, digest);
    }
    g_autoptr(GPtrArray) names = folder_list(path_join(folder, "kernels"));
    FOR_EACH (const char, name, names) {
        bool is_cut_short = strchr(name, '.') != strrchr(name, '.');
        if ((is_cut_short || !g_hash_table_contains(wanted, intern_until(name, "."))) &&
            g_regex_match_simple(KERNEL_FILE_PATTERN, name, G_REGEX_RAW, 0))
            path_remove(path_join(folder, "kernels", name));
    }
}
