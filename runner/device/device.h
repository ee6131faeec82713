// The table of operations behind every device. Bindings hold no logic and use only libc and the
// vendor's SDK, so this header includes nothing else of the program.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// <perfsweep/portable.h> numbers the types in the same order.
typedef enum {
    TYPE_F64,
    TYPE_F32,
    TYPE_F16,
    TYPE_BF16,
    TYPE_FP8,
    TYPE_FP8_FNUZ,
    TYPE_I64,
    TYPE_U64,
    TYPE_I32,
    TYPE_U32,
    TYPE_I16,
    TYPE_U16,
    TYPE_I8,
    TYPE_U8,
    TYPE_POINTER,
    TYPE_STRUCT, // an argument that is passed by value, as bytes
} ElementType;

static inline size_t element_bytes(ElementType type) {
    static const size_t bytes[] = {8, 4, 2, 2, 1, 1, 8, 8, 4, 4, 2, 2, 1, 1, sizeof(void *)};
    return bytes[type];
}

// One argument of a launch, and where it lies among the bytes of them all.
typedef struct {
    ElementType type;
    unsigned offset, bytes;
} Parameter;

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
} LaunchShape;

// NULL for success. Otherwise a message, which lasts until the next call.
typedef const char *DeviceError;

typedef struct {
    char name[256], arch[256];
    char pci_id[32];
    unsigned char uuid[16];
    char runtime[64];
    const char *kernel_module; // the driver, as /sys/module names it
    int compute_units, wave_size, clock_mhz;
    size_t memory_bytes, cache_bytes;
    size_t shared_bytes; // the most that one block can have
    unsigned max_grid[3], max_block[3];
    unsigned long long max_threads_per_axis; // zero for no limit
} DeviceInfo;

typedef struct {
    void *handle;
    int max_threads, static_shared_bytes;
    void *module; // on a cpu
} DeviceFunction;

enum { SPARE_SCRATCH = 16 };

typedef struct {
    DeviceFunction function;
    LaunchShape shape;
    unsigned argument_count;
    const Parameter *parameters;
    void **addresses; // of the arguments
    // The binding's own, from prepare to launch: a pointer for each argument, and SPARE_SCRATCH
    // more.
    void **scratch;
} DeviceLaunch;

// What another process needs to map an allocation.
typedef struct {
    int owner;       // the process that allocated it
    void *address;   // in that process
    int descriptor;  // on a cpu
    char handle[64]; // on a GPU
} SharedMemory;

// Launches and events go into one queue, in order.
typedef struct {
    bool is_gpu;
    DeviceError (*count)(int *count);
    DeviceError (*describe)(int index, DeviceInfo *info);
    DeviceError (*attach)(int index);

    // Succeeds with *memory NULL when the device has no room.
    DeviceError (*allocate)(size_t bytes, void **memory);
    DeviceError (*release)(void *memory, size_t bytes);
    // The same for memory that other processes can map. Each of them releases it, the owner last.
    DeviceError (*allocate_shared)(size_t bytes, void **memory, SharedMemory *shared);
    DeviceError (*map_shared)(const SharedMemory *shared, size_t bytes, void **memory);
    DeviceError (*release_shared)(const SharedMemory *shared, void *memory, size_t bytes);
    // Host memory that a running kernel sees change.
    DeviceError (*allocate_mapped)(size_t bytes, void **host, void **device);
    // Waits for the queue, then copies.
    DeviceError (*read)(void *host, const void *memory, size_t bytes);

    // The image is followed by a NUL, and outlives the module.
    DeviceError (*load)(const void *image, size_t bytes, void **module);
    DeviceError (*unload)(void *module);
    DeviceError (*find)(void *module, const char *name, DeviceFunction *function);
    DeviceError (*prepare)(DeviceLaunch *launch);
    DeviceError (*launch)(DeviceLaunch *launch);

    DeviceError (*create_event)(void **event);
    DeviceError (*record)(void *event);
    DeviceError (*elapsed)(void *start, void *stop, double *ns);
    DeviceError (*synchronize)(void);
    // GPUs only: the queue, for a library to put work on.
    void *(*stream)(void);
} DeviceOps;

// A vendor's run-time compiler. It needs no device.
typedef struct {
    DeviceError (*version)(char *text, size_t size);
    // Prints the compiler's log on stderr. The caller frees *code.
    DeviceError (*compile)(const char *source, const char *name, const char *arch,
                           const char *const *flags, int flag_count, char **code, size_t *bytes);
} CompilerOps;

// Each module exports one of these.
extern const DeviceOps perfsweep_device;
extern const CompilerOps perfsweep_compiler;
