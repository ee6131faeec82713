#include "device/registry.h"

#include "base/files.h"

#include <gmodule.h>

const DeviceKind DEVICE_KINDS[] = {
    {"hip", "hiprtc", "gfx", "0x1002", "ROCm (ROCM_PATH) or libamdhip64-dev"},
    {"cuda", "nvrtc", "sm_", "0x10de", "the CUDA toolkit (CUDA_PATH)"},
    {"cpu"},
    {0},
};

const DeviceKind *device_kind_named(const char *name) {
    for (const DeviceKind *kind = DEVICE_KINDS; kind->name; kind++)
        if (g_strcmp0(kind->name, name) == 0)
            return kind;
    return NULL;
}

static const char *module_path(const DeviceKind *kind, const char *module, GError **error) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    const char *home = path_folder(program ? program : ".");
    const char *folders[] = {g_getenv("PERFSWEEP_MODULES"), path_join(home, "modules"),
                             path_join(home, "../lib/perfsweep")};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        const char *path = folders[i] ? intern_printf("%s/%s.so", folders[i], module) : NULL;
        if (path && path_exists(path))
            return path_absolute(path);
    }
    fail(error, "perfsweep was built without %s; install %s, then run make again", kind->name,
         kind->sdk);
    return NULL;
}

bool device_kind_is_built(const DeviceKind *kind, GError **error) {
    return !kind->compiler_module || module_path(kind, kind->name, error);
}

const char *device_module_path(const DeviceKind *kind) {
    return kind->compiler_module ? module_path(kind, kind->name, NULL) : NULL;
}

static const void *load_table(const DeviceKind *kind, const char *name, const char *table,
                              GError **error) {
    const char *path = module_path(kind, name, error);
    if (!path)
        return NULL;
    // Lazily, so that a module built against a newer SDK loads beside an older driver.
    GModule *module = g_module_open(path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
    void *symbol = NULL;
    if (!module || !g_module_symbol(module, table, &symbol))
        fail(error, "the %s libraries do not load: %s", kind->name, g_module_error());
    return symbol;
}

const DeviceOps *device_load(const DeviceKind *kind, GError **error) {
    return kind->compiler_module ? load_table(kind, kind->name, "perfsweep_device", error)
                                 : &perfsweep_device;
}

const CompilerOps *compiler_load(const DeviceKind *kind, GError **error) {
    return load_table(kind, kind->compiler_module, "perfsweep_compiler", error);
}
