#include "plan/linking.h"

#include "base/files.h"
#include "base/fingerprint.h"
#include "code/code_object.h"

// "libz" for /lib/libz.so.1, and NULL for a file that is no shared library.
static const char *library_name(const char *path) {
    const char *name = strrchr(path, '/'), *ending = name ? strstr(name, ".so") : NULL;
    if (!ending || (ending[strlen(".so")] && ending[strlen(".so")] != '.'))
        return NULL;
    return intern_take(g_strndup(name + 1, (gsize)(ending - name - 1)));
}

static bool is_on_library_path(const char *library) {
    const char *variable = g_getenv("LD_LIBRARY_PATH");
    g_auto(GStrv) folders = g_strsplit(variable ? variable : "", ":", -1);
    for (char **folder = folders; *folder; folder++)
        if (path_real(**folder ? *folder : ".") == path_real(path_folder(library)))
            return true;
    return false;
}

// NULL if the build linked no other build of it. A stub is meant to be replaced, and so is a
// runtime such as C++'s.
static const char *linked_in_place_of(const char *loaded, GPtrArray *build_files) {
    if (!library_name(loaded) || is_runtime_library(strrchr(loaded, '/') + 1))
        return NULL;
    FOR_EACH (const char, file, build_files)
        if (library_name(file) == library_name(loaded) && !strstr(file, "/stubs/") &&
            fingerprint_path(file) != fingerprint_path(loaded))
            return file;
    return NULL;
}

bool check_linking(const Build *build, const Kernel *kernel, const CheckReply *reply,
                   GError **error) {
    if (!g_getenv("LD_LIBRARY_PATH"))
        return true;
    g_autoptr(GPtrArray) build_files = listed_files(build->files);
    g_autoptr(GArray) libraries = libraries_loaded(kernel, reply);
    for (guint i = 0; i < libraries->len; i++) {
        const char *loaded = g_array_index(libraries, UsedFile, i).path;
        const char *linked =
            is_on_library_path(loaded) ? linked_in_place_of(loaded, build_files) : NULL;
        if (linked)
            return fail(
                error,
                "--against-set: a kernel is linked with %s, but LD_LIBRARY_PATH makes it load %s. "
                "Take that folder out of the variable, or link with -Wl,--disable-new-dtags",
                linked, loaded);
    }
    return true;
}
