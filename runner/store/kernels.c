#include "store/kernels.h"

#include "base/files.h"
#include "base/json.h"
#include "code/code_object.h"
#include "model/launch_record.h"

static const char *file_path(const char *folder, const char *digest, const char *suffix) {
    return path_absolute(intern_printf("%s/kernels/%s.%s", folder, digest, suffix));
}

// Names come from files that anyone may have written, and must not lead out of the folder.
static bool is_digest(const char *text) {
    return text && strlen(text) == DIGEST_DIGITS && !text[strspn(text, "0123456789abcdef")];
}

Kernel kernel_new(const char *digest, const char *path, const char *launch) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(checksum, digest);
    digest_add(checksum, launch);
    g_autoptr(LaunchRecord) record = launch ? launch_record_parse(launch, NULL) : NULL;
    return (Kernel){digest_finish(checksum), digest, path, launch,
                    record ? launch_record_signature(record) : NULL};
}

static char *record_text(const Kernel *kernel) {
    return g_strdup_printf("{\"code\":\"%s\",\"launch\":%s}\n", kernel->digest, kernel->launch);
}

const char *kernels_put_code(const char *folder, const char *digest, GBytes *code, GError **error) {
    const char *path = file_path(folder, digest, "bin");
    bool stored = path_exists(path) || (folder_make(path_folder(path), error) &&
                                        file_write(path, g_bytes_get_data(code, NULL),
                                                   (gssize)g_bytes_get_size(code), error));
    return stored ? path : NULL;
}

bool kernels_put_record(const char *folder, const Kernel *kernel, GError **error) {
    const char *path = file_path(folder, kernel->id, "json");
    g_autofree char *text = record_text(kernel);
    return path_exists(path) || file_write(path, text, -1, error);
}

bool kernels_get(const char *folder, const char *id, Kernel *kernel, GError **error) {
    if (!is_digest(id) || !path_exists(file_path(folder, id, "json")))
        return fail(error, "its kernel is not stored");
    g_autoptr(json_object) record = json_read_file(file_path(folder, id, "json"), NULL);
    const char *digest = json_get_text(record, "code");
    *kernel = is_digest(digest) ? kernel_new(digest, file_path(folder, digest, "bin"),
                                             json_get_text(record, "launch"))
                                : (Kernel){0};
    if (kernel->id != intern(id) || !kernel->signature)
        return fail(error, "its stored launch record is damaged");
    return path_exists(kernel->path) || fail(error, "its code is not stored");
}

bool kernels_verify(const Kernel *kernel, GError **error) {
    g_autoptr(GBytes) code = file_read(kernel->path, error);
    return code && (code_digest(code) == kernel->digest ||
                    fail(error, "its stored code is damaged, or is a Git LFS pointer"));
}

bool kernels_copy(const char *from, const char *to, const char *id, GError **error) {
    Kernel kernel, present;
    if (kernels_get(to, id, &present, NULL) && kernels_verify(&present, NULL))
        return true;
    if (!kernels_get(from, id, &kernel, error) || !kernels_verify(&kernel, error))
        return false;
    present = kernel;
    present.path = file_path(to, kernel.digest, "bin");
    g_autoptr(GBytes) code = file_read(kernel.path, error);
    g_autofree char *text = record_text(&kernel);
    return code && folder_make(path_folder(present.path), error) &&
           (kernels_verify(&present, NULL) || file_write(present.path, g_bytes_get_data(code, NULL),
                                                         (gssize)g_bytes_get_size(code), error)) &&
           file_write(file_path(to, id, "json"), text, -1, error);
}

void kernels_keep_only(const char *folder, GHashTable *ids) {
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, ids);
    for (void *id; g_hash_table_iter_next(&each, &id, NULL);) {
        Kernel kernel;
        g_hash_table_add(wanted, (char *)intern_printf("%s.json", (char *)id));
        if (kernels_get(folder, id, &kernel, NULL))
            g_hash_table_add(wanted, (char *)intern_printf("%s.bin", kernel.digest));
    }
    g_autoptr(GPtrArray) names = folder_list(path_join(folder, "kernels"));
    FOR_EACH (const char, name, names) {
        if (!g_hash_table_contains(wanted, name) &&
            g_regex_match_simple(KERNEL_FILE_PATTERN, name, G_REGEX_RAW, 0))
            path_remove(path_join(folder, "kernels", name));
    }
}
