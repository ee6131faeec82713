#include "worker/library.h"

#include "base/text.h"

#include <dlfcn.h>
#include <perfsweep/library.h>

struct Library {
    PerfsweepCall call;
    ArgumentValue values[MOST_ARGUMENTS];
    void *addresses[MOST_ARGUMENTS];
    GStrv options;
    int (*enqueue)(PerfsweepCall *call);
    void (*destroy)(PerfsweepCall *call);
};

static const char *complaint(Library *library, const char *function) {
    char *message = library->call.message;
    message[sizeof library->call.message - 1] = '\0';
    return *message ? text_printable(message) : intern_printf("%s failed", function);
}

static void fill_call(Library *library, Buffers *buffers, const LaunchRecord *record) {
    const LaunchSpec *spec = record->launches;
    for (guint i = 0; i < spec->argument_count; i++) {
        library->values[i] = spec->arguments[i].value;
        if (spec->arguments[i].type == TYPE_POINTER)
            library->values[i].pointer = buffers->slots[spec->arguments[i].buffer].data;
        library->addresses[i] = &library->values[i];
    }
    library->call = (PerfsweepCall){
        .stream = buffers->device->ops->is_gpu ? buffers->device->ops->stream() : NULL,
        .arguments = library->addresses,
        .argument_count = (int)spec->argument_count,
        .options = (const char *const *)library->options,
    };
}

Library *library_open(Buffers *buffers, const char *code_path, const LaunchRecord *record,
                      GError **error) {
    g_autoptr(json_object) described = json_parse(record->library);
    const char *ready = json_get_text(described, "file");
    // Never closed: vendors' libraries take long to load, and some cannot be unloaded.
    void *handle = dlopen(ready ? ready : code_path, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        fail_case(error, STATUS_BUILD_FAILED, "the library does not load: %s", dlerror());
        return NULL;
    }
    int (*create)(PerfsweepCall *) = dlsym(handle, "perfsweep_create");
    g_autofree Library *library = g_new0(Library, 1);
    library->enqueue = dlsym(handle, "perfsweep_enqueue");
    library->destroy = dlsym(handle, "perfsweep_destroy");
    if (!create || !library->enqueue || !library->destroy) {
        fail_case(
            error, STATUS_BUILD_FAILED,
            "the library must export perfsweep_create, perfsweep_enqueue and perfsweep_destroy");
        return NULL;
    }
    library->options = json_get_texts(described, "options");
    fill_call(library, buffers, record);
    int outcome = create(&library->call);
    if (outcome == PERFSWEEP_OK)
        return g_steal_pointer(&library);
    g_strfreev(library->options);
    if (outcome == PERFSWEEP_INAPPLICABLE)
        fail_case(error, STATUS_INAPPLICABLE, "%s", complaint(library, "perfsweep_create"));
    else
        fail(error, "%s", complaint(library, "perfsweep_create"));
    return NULL;
}

void library_close(Library *library) {
    library->destroy(&library->call);
    g_strfreev(library->options);
    g_free(library);
}

DeviceError library_enqueue(Library *library) {
    return library->enqueue(&library->call) == PERFSWEEP_OK
               ? NULL
               : complaint(library, "perfsweep_enqueue");
}

const char *library_kernel_name(const Library *library) {
    const char *name = library->call.kernel_name;
    return *name ? text_printable(intern_take(g_strndup(name, sizeof library->call.kernel_name)))
                 : NULL;
}
