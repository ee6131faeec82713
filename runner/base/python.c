#include "base/python.h"

#include "base/files.h"

#include <sys/stat.h>

static void add_once(GPtrArray *paths, const char *path) {
    if (!g_ptr_array_find(paths, path, NULL))
        g_ptr_array_add(paths, (char *)path);
}

static void add_package_folders(GPtrArray *folders, const char *prefix) {
    static const char *const NAMES[] = {"site-packages", "dist-packages", NULL};
    g_autoptr(GPtrArray) versions = prefix ? folder_list(path_join(prefix, "lib")) : NULL;
    for (const char *const *name = NAMES; versions && *name; name++)
        FOR_EACH (const char, version, versions)
            if (g_str_has_prefix(version, "python"))
                add_once(folders, path_real(path_join(prefix, "lib", version, *name)));
}

// An environment at the top of the checkout may be used without being active.
static GPtrArray *package_folders(const char *checkout) {
    GPtrArray *folders = g_ptr_array_new();
    add_package_folders(folders, g_getenv("VIRTUAL_ENV"));
    add_package_folders(folders, g_getenv("CONDA_PREFIX"));
    add_package_folders(folders, path_join(g_get_home_dir(), ".local"));
    g_auto(GStrv) places = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **place = places; *place; place++)
        add_package_folders(folders, path_folder(path_absolute(*place)));
    g_autoptr(GPtrArray) names = folder_list(checkout);
    FOR_EACH (const char, name, names)
        if (python_is_environment(path_join(checkout, name)))
            add_package_folders(folders, path_join(checkout, name));
    return folders;
}

bool python_is_environment(const char *folder) {
    return path_exists(path_join(folder, "pyvenv.cfg")) ||
           path_exists(path_join(folder, "conda-meta"));
}

// A path is a line of a .pth file, or stands in quotes in a finder's code.
static void add_named_paths(GPtrArray *paths, const char *file) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(file, &text, NULL, NULL))
        return;
    g_auto(GStrv) parts = g_strsplit_set(text, "\r\n'\"", -1);
    for (char **part = parts; *part; part++)
        if (**part == '/' || g_str_has_prefix(*part, "../"))
            add_once(paths,
                     intern_take(g_canonicalize_filename(g_strchomp(*part), path_folder(file))));
}

GPtrArray *python_editable_paths(const char *checkout) {
    GPtrArray *paths = g_ptr_array_new();
    g_autoptr(GPtrArray) folders = package_folders(checkout);
    FOR_EACH (const char, folder, folders) {
        g_autoptr(GPtrArray) names = folder_list(folder);
        FOR_EACH (const char, name, names)
            if (g_str_has_suffix(name, ".pth") || g_pattern_match_simple("_*editable*.py", name))
                add_named_paths(paths, path_join(folder, name));
    }
    return paths;
}

// Python writes __pycache__ on any import.
static void add_files(GChecksum *checksum, const char *folder) {
    g_autoptr(GPtrArray) names = folder_list(folder);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (g_str_equal(name, "__pycache__") || lstat(path, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode)) {
            add_files(checksum, path);
        } else {
            digest_add(checksum, path);
            g_checksum_update(checksum, (const guchar *)&status.st_ctim, sizeof status.st_ctim);
        }
    }
}

const char *python_packages_digest(const char *checkout) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GPtrArray) folders = package_folders(checkout);
    FOR_EACH (const char, folder, folders)
        add_files(checksum, folder);
    return digest_finish(checksum);
}
