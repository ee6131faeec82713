#include "worker/modules.h"

#include "base/files.h"

enum { MOST_KEPT = 64 };

typedef struct {
    CodePlace code;
    GBytes *image;
    void *copies[CPU_COPIES];
} Module;

struct Modules {
    OpenDevice *device;
    GQueue recent; // Module, the latest first
};

Modules *modules_new(OpenDevice *device) {
    return g_memdup2(&(Modules){device, G_QUEUE_INIT}, sizeof(Modules));
}

static Module *take_module(Modules *modules, CodePlace code, GError **error) {
    for (GList *link = modules->recent.head; link; link = link->next) {
        Module *module = link->data;
        if (module->code.path == code.path && module->code.offset == code.offset) {
            g_queue_delete_link(&modules->recent, link);
            return module;
        }
    }
    g_autoptr(GBytes) file = file_read(code.path, error);
    size_t size = file ? g_bytes_get_size(file) : 0;
    if (!file || !((code.offset <= size && code.bytes <= size - code.offset) ||
                   fail(error, "%s is cut short", code.path)))
        return NULL;
    return g_memdup2(
        &(Module){code, g_bytes_new_from_bytes(file, code.offset,
                                               code.bytes ? code.bytes : size - code.offset)},
        sizeof(Module));
}

bool modules_load(Modules *modules, CodePlace code, int copy, void **loaded, GError **error) {
    code.path = intern(code.path);
    Module *module = take_module(modules, code, error);
    if (!module)
        return false;
    g_queue_push_head(&modules->recent, module);
    if (!module->copies[copy]) {
        gsize size;
        const void *image = g_bytes_get_data(module->image, &size);
        DeviceError failure = modules->device->ops->load(image, size, loaded);
        if (failure)
            return fail_case(error, STATUS_BUILD_FAILED, "the code does not load: %s", failure);
        module->copies[copy] = *loaded;
    }
    *loaded = module->copies[copy];
    return true;
}

bool modules_trim(Modules *modules, GError **error) {
    while (modules->recent.length > MOST_KEPT) {
        g_autofree Module *module = g_queue_pop_tail(&modules->recent);
        for (int copy = 0; copy < CPU_COPIES; copy++)
            if (module->copies[copy] &&
                !device_ok(modules->device->ops->unload(module->copies[copy]), error))
                return false;
        g_bytes_unref(module->image);
    }
    return true;
}
