#include "launch/action.h"

#include <dlfcn.h>
#include <perfsweep/library.h>
#include <stdlib.h>
#include <string.h>

// A kernel that takes more arguments than its suite gives reads zeros, not stray memory.
enum { SPARE_ARGUMENTS = 64, LONGEST_ARGUMENT = 4096 };
enum { OWN_BLOCK = 256, BLOCKS_PER_UNIT = 8 };

typedef struct {
    PerfsweepCall call;
    int (*enqueue)(PerfsweepCall *call);
    void (*destroy)(PerfsweepCall *call);
    const char *(*version)(void);
    const char *options[]; // and then their text
} Library;

struct Action {
    DeviceLaunch launch; // of a call, only the arguments
    Library *library;
    max_align_t lists[]; // what `launch` points to
};

Arguments arguments_of(const Argument *list, size_t count, Parameter room[MOST_OWN_ARGUMENTS]) {
    for (size_t i = 0; i < count; i++)
        room[i] =
            (Parameter){list[i].type, (unsigned)(i * sizeof *list + offsetof(Argument, value)),
                        (unsigned)element_bytes(list[i].type)};
    return (Arguments){(unsigned)count, room, list, count * sizeof *list};
}

LaunchShape shape_for_elements(const DeviceInfo *device, uint64_t elements) {
    if (!elements)
        return (LaunchShape){{1, 1, 1}, {1, 1, 1}};
    uint64_t wanted = (elements + OWN_BLOCK - 1) / OWN_BLOCK;
    uint64_t filling = (uint64_t)device->compute_units * BLOCKS_PER_UNIT;
    return (LaunchShape){{(unsigned)(wanted < filling ? wanted : filling), 1, 1},
                         {OWN_BLOCK, 1, 1}};
}

static Action *action_with(Arguments arguments) {
    static char zeros[LONGEST_ARGUMENT];
    size_t value_bytes = (arguments.size / sizeof(void *) + 1) * sizeof(void *);
    size_t address_count = arguments.count + SPARE_ARGUMENTS;
    size_t scratch_count = arguments.count + SPARE_SCRATCH;
    Action *action = allocate_or_abort(sizeof(Action) + value_bytes +
                                       (address_count + scratch_count) * sizeof(void *) +
                                       arguments.count * sizeof(Parameter));
    char *values = (char *)action->lists;
    void **addresses = (void **)(values + value_bytes);
    void **scratch = addresses + address_count;
    Parameter *parameters = (Parameter *)(scratch + scratch_count);
    if (arguments.count) {
        memcpy(values, arguments.bytes, arguments.size);
        memcpy(parameters, arguments.parameters, arguments.count * sizeof(Parameter));
    }
    for (size_t i = 0; i < address_count; i++)
        addresses[i] = i < arguments.count ? values + parameters[i].offset : zeros;
    action->launch = (DeviceLaunch){.argument_count = arguments.count,
                                    .parameters = parameters,
                                    .addresses = addresses,
                                    .scratch = scratch};
    return action;
}

Fault action_new_launch(const DeviceOps *ops, DeviceFunction function, LaunchShape shape,
                        Arguments arguments, Action **action) {
    Action *made = action_with(arguments);
    made->launch.function = function;
    made->launch.shape = shape;
    DeviceError failure = ops->prepare(&made->launch);
    if (failure)
        free(made);
    *action = failure ? NULL : made;
    return fault_of_device(failure);
}

static const char *complaint(Library *library, const char *otherwise) {
    char *message = library->call.message;
    message[sizeof library->call.message - 1] = '\0';
    return *message ? message : otherwise;
}

static Library *library_with(const char *options, size_t size) {
    size_t count = 0;
    for (size_t at = 0; at < size; at++)
        count += options[at] == '\0';
    Library *library = allocate_or_abort(sizeof(Library) + (count + 1) * sizeof(char *) + size);
    char *text = memcpy(library->options + count + 1, options, size);
    for (size_t i = 0; i < count; i++, text += strlen(text) + 1)
        library->options[i] = text;
    library->call.options = library->options;
    return library;
}

static Fault create_call(Library *library, const char *path) {
    // Never closed: vendors' libraries take long to load, and some cannot be unloaded.
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return fault_of(FAULT_OF_BUILD, "the library does not load: %s", dlerror());
    int (*create)(PerfsweepCall *) = dlsym(handle, "perfsweep_create");
    library->enqueue = dlsym(handle, "perfsweep_enqueue");
    library->destroy = dlsym(handle, "perfsweep_destroy");
    library->version = dlsym(handle, "perfsweep_version");
    if (!create || !library->enqueue || !library->destroy)
        return fault_of(
            FAULT_OF_BUILD,
            "the library must export perfsweep_create, perfsweep_enqueue and perfsweep_destroy");
    int outcome = create(&library->call);
    if (outcome == PERFSWEEP_OK)
        return NO_FAULT;
    return fault_of(outcome == PERFSWEEP_INAPPLICABLE ? FAULT_INAPPLICABLE : FAULT_OF_DEVICE, "%s",
                    complaint(library, "perfsweep_create failed"));
}

Fault action_new_call(const DeviceOps *ops, const char *path, const char *options,
                      size_t options_size, Arguments arguments, Action **action) {
    Action *made = action_with(arguments);
    Library *library = made->library = library_with(options, options_size);
    library->call.stream = ops->is_gpu ? ops->stream() : NULL;
    library->call.arguments = made->launch.addresses;
    library->call.argument_count = (int)arguments.count;
    Fault fault = create_call(library, path);
    if (fault.kind) {
        free(library);
        free(made);
    }
    *action = fault.kind ? NULL : made;
    return fault;
}

void action_free(Action *action) {
    if (action->library)
        action->library->destroy(&action->library->call);
    free(action->library);
    free(action);
}

DeviceError action_enqueue(const DeviceOps *ops, Action *action) {
    Library *library = action->library;
    if (!library)
        return ops->launch(&action->launch);
    if (library->enqueue(&library->call) == PERFSWEEP_OK)
        return NULL;
    return complaint(library, "perfsweep_enqueue failed");
}

void *action_argument(Action *action, unsigned index) {
    return action->launch.addresses[index];
}

const char *action_kernel_name(Action *action) {
    char *name = action->library->call.kernel_name;
    name[sizeof action->library->call.kernel_name - 1] = '\0';
    return name;
}

const char *action_version(const Action *action) {
    const char *version = action->library->version ? action->library->version() : NULL;
    return version ? version : "";
}
