#include "plan/kept_kernels.h"

#include "base/files.h"
#include "base/fingerprint.h"
#include "code/code_object.h"

#include <sys/stat.h>

// Of one kernel's libraries together. Each run's folder gets a copy of them.
static const gint64 MOST_LIBRARY_BYTES = 1 << 30;

static bool is_beside_code(const Kernel *kernel, const char *file) {
    return (kernel->path && path_folder(file) == path_folder(kernel->path)) ||
           (kernel->folder &&
            path_folder(file) == path_folder(kernels_blob_path(kernel->folder, "")));
}

static bool is_runtime(const char *library) {
    return is_runtime_library(strrchr(library, '/') + 1);
}

GArray *libraries_loaded(const Kernel *kernel, const CheckReply *reply) {
    GArray *libraries = g_array_new(false, false, sizeof(UsedFile));
    g_autoptr(GPtrArray) paths = listed_files(reply->libraries);
    FOR_EACH (const char, path, paths)
        if (!is_beside_code(kernel, path) && !(is_runtime(path) && path_is_of_system(path)))
            g_array_append_vals(libraries, &(UsedFile){path, fingerprint_path(path)}, 1);
    return libraries;
}

static GArray *data_files_read(const Sweep *sweep, const CheckReply *reply) {
    GArray *files = g_array_new(false, false, sizeof(UsedFile));
    g_autoptr(GPtrArray) paths = listed_files(reply->data_files);
    const char *own_kernels = path_folder(kernels_blob_path(sweep->run->folder, ""));
    FOR_EACH (const char, path, paths)
        if (path_folder(path) != own_kernels && is_digest(fingerprint_briefly(path)))
            g_array_append_vals(files, &(UsedFile){path, fingerprint_briefly(path)}, 1);
    return files;
}

static bool can_be_copied(GArray *libraries) {
    gint64 bytes = 0;
    for (guint i = 0; i < libraries->len; i++) {
        UsedFile library = g_array_index(libraries, UsedFile, i);
        struct stat status;
        if (!is_digest(library.digest) || stat(library.path, &status) != 0)
            return false;
        bytes += status.st_size;
    }
    return bytes <= MOST_LIBRARY_BYTES;
}

// Its program is NULL if it cannot be kept.
static Kernel kernel_with_its_files(const Sweep *sweep, const Kernel *kernel,
                                    const CheckReply *reply) {
    g_autoptr(GArray) libraries = libraries_loaded(kernel, reply);
    if (reply->runs_programs || !can_be_copied(libraries))
        return (Kernel){0};
    g_autoptr(GArray) data_files = data_files_read(sweep, reply);
    const Program *program = program_with_files(kernel->program, libraries, data_files);
    return program ? kernel_new(kernel->digest, kernel->path, program) : (Kernel){0};
}

bool keep_kernel(const Sweep *sweep, const Build *build, const Kernel *kernel,
                 const CheckReply *reply, const char **id, GError **error) {
    Kernel kept = {0};
    if (reply && kernel->process && !kind_is_gpu(sweep->device->kind))
        kept = kernel_with_its_files(sweep, kernel, reply);
    else if (kernel->program->kind == PROGRAM_OF_STEPS && build->self_contained)
        kept = *kernel;
    *id = kept.id;
    return !kept.program || kernels_put(sweep->run->folder, &kept, error);
}

bool check_replay_is_whole(const Kernel *kernel, const CheckReply *reply, GError **error) {
    g_autoptr(GPtrArray) paths = listed_files(kernel->folder ? reply->libraries : NULL);
    FOR_EACH (const char, path, paths)
        if (!is_beside_code(kernel, path) && !is_runtime(path))
            return fail_case(error, STATUS_CRASHED,
                             "it loads %s, of which the baseline has no copy", path);
    return true;
}
