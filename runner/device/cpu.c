// The host's processor. A module is a shared object, and a launch is a call that returns when done.
#include "device/binding.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <ffi.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    ffi_cif interface;
    ffi_type *types[];
} Call;
_Static_assert(sizeof(Call) <= SPARE_SCRATCH * sizeof(void *), "a call fits the launch");

typedef struct {
    void *library;
    // Such as flush-to-zero. Each module keeps its own, so that none speeds up or slows another.
    femode_t float_mode;
} Module;

static const size_t HUGE_PAGE = 2 << 20;

static const char *explain(int status) {
    (void)status;
    return strerror(errno);
}

// The value of the first line "KEY: value" in a file of /proc.
static bool read_fact(const char *path, const char *key, char *value, size_t size) {
    FILE *file = fopen(path, "re");
    char line[512];
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        const char *rest = line + strlen(key) + strspn(line + strlen(key), " \t");
        found = *rest == ':';
        if (found) {
            rest += 1 + strspn(rest + 1, " \t");
            snprintf(value, size, "%.*s", (int)strcspn(rest, "\n"), rest);
        }
    }
    if (file)
        fclose(file);
    return found;
}

static size_t available_bytes(void) {
    char kib[32];
    return read_fact("/proc/meminfo", "MemAvailable", kib, sizeof kib)
               ? strtoull(kib, NULL, 10) << 10
               : SIZE_MAX;
}

static DeviceError count(int *devices) {
    *devices = 1;
    return NULL;
}

static DeviceError describe(int index, DeviceInfo *info) {
    (void)index;
    struct utsname system;
    TRY(uname(&system));
    // Virtual machines give many generations one name, so the model's numbers are part of it.
    char name[160] = "processor", family[16] = "?", model[16] = "?";
    read_fact("/proc/cpuinfo", "model name", name, sizeof name);
    if (!read_fact("/proc/cpuinfo", "cpu family", family, sizeof family))
        read_fact("/proc/cpuinfo", "CPU implementer", family, sizeof family);
    if (!read_fact("/proc/cpuinfo", "model", model, sizeof model))
        read_fact("/proc/cpuinfo", "CPU part", model, sizeof model);
    snprintf(info->name, sizeof info->name, "%s (model %s/%s)", name, family, model);
    snprintf(info->arch, sizeof info->arch, "%s", system.machine);
    snprintf(info->runtime, sizeof info->runtime, "glibc %s", gnu_get_libc_version());
    long cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
    info->cache_bytes = cache > 0 ? (size_t)cache : 0;
    info->memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    info->compute_units = info->wave_size = 1;
    return NULL;
}

static DeviceError attach(int index) {
    (void)index;
    return NULL;
}

// The mapping has a closed stretch at each end, so that a long overrun faults at once.
static DeviceError allocate(size_t bytes, void **memory) {
    *memory = NULL;
    if (bytes > HUGE_PAGE && bytes > available_bytes())
        return NULL;
    char *mapping =
        mmap(NULL, bytes + 2 * HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    if (mprotect(mapping + HUGE_PAGE, bytes, PROT_READ | PROT_WRITE) != 0) {
        TRY(munmap(mapping, bytes + 2 * HUGE_PAGE));
        return NULL;
    }
    *memory = mapping + HUGE_PAGE;
    madvise(*memory, bytes, MADV_HUGEPAGE); // only a hint
    return NULL;
}

static DeviceError release(void *memory, size_t bytes) {
    TRY(munmap((char *)memory - HUGE_PAGE, bytes + 2 * HUGE_PAGE));
    return NULL;
}

// As `allocate` lays it out, and on a huge page's boundary, without which it could have none.
// Addresses decide what conflicts in a core's first cache, so each side asks for the owner's.
static DeviceError map_file(int file, size_t bytes, char *wanted, void **memory) {
    size_t page = (size_t)getpagesize();
    size_t kept = (bytes + page - 1) / page * page + 2 * HUGE_PAGE, spare = wanted ? 0 : HUGE_PAGE;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (wanted ? MAP_FIXED_NOREPLACE : 0);
    char *mapping = mmap(wanted ? wanted - HUGE_PAGE : NULL, kept + spare, PROT_NONE, flags, -1, 0);
    if (mapping == MAP_FAILED)
        return wanted ? map_file(file, bytes, NULL, memory)
                      : binding_error("mmap", strerror(errno));
    size_t lead = spare ? -(uintptr_t)mapping % HUGE_PAGE : 0;
    if (lead)
        TRY(munmap(mapping, lead));
    if (spare)
        TRY(munmap(mapping + lead + kept, spare - lead));
    *memory = mmap(mapping + lead + HUGE_PAGE, bytes, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_FIXED, file, 0);
    return *memory == MAP_FAILED ? binding_error("mmap", strerror(errno)) : NULL;
}

// Linux gives shared memory huge pages only when it is told to gather pages that are there.
static void ask_for_huge_pages(char *memory, size_t bytes) {
    enum { ADVICE_COLLAPSE = 25 }; // MADV_COLLAPSE, which older headers lack
    size_t whole = bytes / HUGE_PAGE * HUGE_PAGE;
    for (size_t at = 0; at < whole; at += HUGE_PAGE)
        memory[at] = 0;
    madvise(memory, whole, ADVICE_COLLAPSE); // only a hint
}

static DeviceError allocate_shared(size_t bytes, void **memory, SharedMemory *shared) {
    *memory = NULL;
    if (bytes > HUGE_PAGE && bytes > available_bytes())
        return NULL;
    *shared = (SharedMemory){getpid(), .descriptor = memfd_create("buffer", MFD_CLOEXEC)};
    if (shared->descriptor < 0)
        return binding_error("memfd_create", strerror(errno));
    TRY(ftruncate(shared->descriptor, (off_t)bytes));
    DeviceError failure = map_file(shared->descriptor, bytes, NULL, memory);
    if (failure)
        return failure;
    shared->address = *memory;
    ask_for_huge_pages(*memory, bytes);
    return NULL;
}

static DeviceError map_shared(const SharedMemory *shared, size_t bytes, void **memory) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", shared->owner, shared->descriptor);
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return binding_error(path, strerror(errno));
    DeviceError failure = map_file(file, bytes, shared->address, memory);
    close(file);
    return failure;
}

static DeviceError release_shared(const SharedMemory *shared, void *memory, size_t bytes) {
    if (shared->owner == getpid())
        close(shared->descriptor);
    return release(memory, bytes);
}

static DeviceError allocate_mapped(size_t bytes, void **host, void **device) {
    *host = *device = calloc(1, bytes);
    return *host ? NULL : "out of memory";
}

static DeviceError read_memory(void *host, const void *memory, size_t bytes) {
    memcpy(host, memory, bytes);
    return NULL;
}

static DeviceError adopt(void *library, const femode_t *mode_before, void **module) {
    Module *loaded = *module = malloc(sizeof(Module));
    if (!loaded)
        return "out of memory";
    loaded->library = library;
    // What its constructors have set is the module's own.
    fegetmode(&loaded->float_mode);
    fesetmode(mode_before);
    return NULL;
}

static DeviceError load(const void *image, size_t bytes, void **module) {
    int file = memfd_create("kernel", MFD_CLOEXEC);
    if (file < 0)
        return binding_error("memfd_create", strerror(errno));
    // dlopen takes a name that it has seen for the same library, so each load spells the path
    // anew: the bits of a counter, as "./" or "/".
    static unsigned long loads;
    char path[200] = "/proc/self/fd/", *end = path + strlen(path);
    for (unsigned long bits = ++loads; bits; bits >>= 1)
        end = stpcpy(end, bits & 1 ? "./" : "/");
    snprintf(end, 16, "%d", file);
    bool written = write(file, image, bytes) == (ssize_t)bytes;
    femode_t mode;
    fegetmode(&mode);
    void *library = written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    close(file);
    *module = NULL;
    if (library)
        return adopt(library, &mode, module);
    const char *reason = written ? dlerror() : strerror(errno);
    return binding_error("dlopen",
                         strncmp(reason, path, strlen(path)) ? reason : reason + strlen(path) + 2);
}

static DeviceError unload(void *module) {
    void *library = ((Module *)module)->library;
    free(module);
    return dlclose(library) == 0 ? NULL : dlerror();
}

static DeviceError find(void *module, const char *name, DeviceFunction *function) {
    *function =
        (DeviceFunction){.handle = dlsym(((Module *)module)->library, name), .module = module};
    return function->handle ? NULL : "dlsym: no such symbol";
}

static DeviceError prepare(DeviceLaunch *launch) {
    static ffi_type *const types[TYPE_STRUCT + 1] = {
        [TYPE_F64] = &ffi_type_double,      [TYPE_F32] = &ffi_type_float,
        [TYPE_I64] = &ffi_type_sint64,      [TYPE_U64] = &ffi_type_uint64,
        [TYPE_I32] = &ffi_type_sint32,      [TYPE_U32] = &ffi_type_uint32,
        [TYPE_POINTER] = &ffi_type_pointer,
    };
    Call *call = (Call *)launch->scratch;
    for (unsigned i = 0; i < launch->argument_count; i++) {
        call->types[i] = types[launch->parameters[i].type];
        if (!call->types[i])
            return "a cpu's kernel takes no struct by value";
    }
    ffi_status status = ffi_prep_cif(&call->interface, FFI_DEFAULT_ABI, launch->argument_count,
                                     &ffi_type_void, call->types);
    return status == FFI_OK ? NULL : "ffi_prep_cif: these arguments cannot be passed";
}

static DeviceError launch_kernel(DeviceLaunch *launch) {
    Module *module = launch->function.module;
    femode_t own_mode;
    fegetmode(&own_mode);
    fesetmode(&module->float_mode);
    ffi_call(&((Call *)launch->scratch)->interface, FFI_FN(launch->function.handle), NULL,
             launch->addresses);
    fegetmode(&module->float_mode);
    fesetmode(&own_mode);
    return NULL;
}

static DeviceError create_event(void **event) {
    *event = calloc(1, sizeof(struct timespec));
    return *event ? NULL : "out of memory";
}

static DeviceError record(void *event) {
    TRY(clock_gettime(CLOCK_MONOTONIC, event));
    return NULL;
}

static DeviceError elapsed(void *start, void *stop, double *ns) {
    const struct timespec *from = start, *to = stop;
    *ns = (double)(to->tv_sec - from->tv_sec) * 1e9 + (double)(to->tv_nsec - from->tv_nsec);
    return NULL;
}

static DeviceError synchronize(void) {
    return NULL;
}

// Linked into the program, where the other devices are modules.
const DeviceOps perfsweep_device = {
    .count = count,
    .describe = describe,
    .attach = attach,
    .allocate = allocate,
    .release = release,
    .allocate_shared = allocate_shared,
    .map_shared = map_shared,
    .release_shared = release_shared,
    .allocate_mapped = allocate_mapped,
    .read = read_memory,
    .load = load,
    .unload = unload,
    .find = find,
    .prepare = prepare,
    .launch = launch_kernel,
    .create_event = create_event,
    .record = record,
    .elapsed = elapsed,
    .synchronize = synchronize,
};
