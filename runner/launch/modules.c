#include "launch/modules.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_KEPT = 64 };

typedef struct Module {
    struct Module *earlier;
    size_t offset, bytes;
    char *image;
    void *copies[CPU_COPIES];
    char path[];
} Module;

static Fault read_image(FILE *file, CodePlace code, Module *module) {
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        return fault_of(FAULT_OF_DEVICE, "cannot read %s: %s", code.path, strerror(errno));
    size_t size = (size_t)status.st_size;
    if (code.offset > size || code.bytes > size - code.offset)
        return fault_of(FAULT_OF_DEVICE, "%s is cut short", code.path);
    module->bytes = code.bytes ? code.bytes : size - code.offset;
    module->image = allocate_or_abort(module->bytes + 1);
    if (fseek(file, (long)code.offset, SEEK_SET) != 0 ||
        fread(module->image, module->bytes, 1, file) != 1)
        return fault_of(FAULT_OF_DEVICE, "cannot read %s", code.path);
    return NO_FAULT;
}

static void module_free(Module *module) {
    free(module->image);
    free(module);
}

// Takes it out of the list, or reads it.
static Fault take_module(Modules *modules, CodePlace code, Module **taken) {
    for (Module **link = &modules->latest; *link; link = &(*link)->earlier) {
        if ((*link)->offset == code.offset && strcmp((*link)->path, code.path) == 0) {
            *taken = *link;
            *link = (*link)->earlier;
            return NO_FAULT;
        }
    }
    size_t path_size = strlen(code.path) + 1;
    Module *module = allocate_or_abort(sizeof(Module) + path_size);
    module->offset = code.offset;
    memcpy(module->path, code.path, path_size);
    FILE *file = fopen(code.path, "re");
    Fault fault = read_image(file, code, module);
    if (file)
        fclose(file);
    if (fault.kind)
        module_free(module);
    *taken = fault.kind ? NULL : module;
    return fault;
}

Fault modules_find(Modules *modules, CodePlace code, const char *entry, DeviceFunction *function) {
    const DeviceOps *ops = modules->ops;
    Module *module;
    PASS_ON(take_module(modules, code, &module));
    module->earlier = modules->latest;
    modules->latest = module;
    if (!module->copies[code.copy]) {
        void *loaded;
        DeviceError failure = ops->load(module->image, module->bytes, &loaded);
        if (failure)
            return fault_of(FAULT_OF_BUILD, "the code does not load: %s", failure);
        module->copies[code.copy] = loaded;
    }
    DeviceError absent = ops->find(module->copies[code.copy], entry, function);
    if (!absent)
        return NO_FAULT;
    return fault_of(FAULT_OF_BUILD, "the code has no function '%s' (%s); it must be %s", entry,
                    absent,
                    ops->is_gpu ? "extern \"C\" __global__"
                                : "a function that is not static, and extern \"C\" in C++");
}

Fault modules_trim(Modules *modules) {
    Module **link = &modules->latest;
    for (int kept = 0; *link && kept < MOST_KEPT; kept++)
        link = &(*link)->earlier;
    while (*link) {
        Module *module = *link;
        for (int copy = 0; copy < CPU_COPIES; copy++)
            if (module->copies[copy])
                PASS_ON_DEVICE(modules->ops->unload(module->copies[copy]));
        *link = module->earlier;
        module_free(module);
    }
    return NO_FAULT;
}
