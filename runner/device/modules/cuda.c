// NVIDIA GPUs, through the CUDA driver API.
#include "device/binding.h"

#include <cuda.h>
#include <string.h>
#include <unistd.h>

static CUstream stream;

static const char *explain(int status) {
    const char *text = NULL;
    cuGetErrorString((CUresult)status, &text);
    return text;
}

static DeviceError count(int *devices) {
    static char too_old[200];
    int version;
    TRY(cuInit(0));
    TRY(cuDriverGetVersion(&version));
    // Code from a later major version does not load.
    if (version / 1000 < CUDA_VERSION / 1000) {
        snprintf(
            too_old, sizeof too_old,
            "the driver runs CUDA %d and perfsweep was built with CUDA %d; upgrade the driver, "
            "or build with an older CUDA_PATH",
            version / 1000, CUDA_VERSION / 1000);
        return too_old;
    }
    TRY(cuDeviceGetCount(devices));
    return NULL;
}

static DeviceError describe(int index, DeviceInfo *info) {
    CUdevice device;
    CUuuid uuid;
    int major, minor, clock_khz, cache, shared, version;
    const struct {
        CUdevice_attribute attribute;
        int *value;
    } queries[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &info->compute_units},
        {CU_DEVICE_ATTRIBUTE_WARP_SIZE, &info->wave_size},
        {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, &clock_khz},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &cache},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &shared},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, (int *)&info->max_grid[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, (int *)&info->max_grid[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, (int *)&info->max_grid[2]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, (int *)&info->max_block[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, (int *)&info->max_block[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, (int *)&info->max_block[2]},
    };
    TRY(cuDeviceGet(&device, index));
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        TRY(cuDeviceGetAttribute(queries[i].value, queries[i].attribute, device));
    TRY(cuDeviceGetName(info->name, sizeof info->name, device));
    TRY(cuDeviceGetPCIBusId(info->pci_id, sizeof info->pci_id, device));
    TRY(cuDeviceGetUuid_v2(&uuid, device)); // under MIG, the slice's and not the card's
    TRY(cuDeviceTotalMem(&info->memory_bytes, device));
    TRY(cuDriverGetVersion(&version));
    memcpy(info->uuid, uuid.bytes, sizeof info->uuid);
    snprintf(info->arch, sizeof info->arch, "sm_%d%d", major, minor);
    snprintf(info->runtime, sizeof info->runtime, "CUDA %d.%d", version / 1000,
             version % 1000 / 10);
    info->kernel_module = "nvidia";
    info->clock_mhz = clock_khz / 1000;
    info->cache_bytes = (size_t)cache;
    info->shared_bytes = (size_t)shared;
    return NULL;
}

static DeviceError attach(int index) {
    CUdevice device;
    CUcontext context;
    TRY(cuDeviceGet(&device, index));
    TRY(cuDevicePrimaryCtxRetain(&context, device));
    TRY(cuCtxSetCurrent(context));
    TRY(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return NULL;
}

static DeviceError allocate(size_t bytes, void **memory) {
    CUdeviceptr address = 0;
    CUresult status = cuMemAlloc(&address, bytes);
    *memory = status == CUDA_SUCCESS ? (void *)address : NULL;
    return *memory || status == CUDA_ERROR_OUT_OF_MEMORY
               ? NULL
               : binding_error("cuMemAlloc", explain(status));
}

static DeviceError release(void *memory, size_t bytes) {
    (void)bytes;
    TRY(cuMemFree((CUdeviceptr)memory));
    return NULL;
}

static DeviceError allocate_shared(size_t bytes, void **memory, SharedMemory *shared) {
    CUipcMemHandle handle;
    _Static_assert(sizeof handle <= sizeof shared->handle, "the handle fits");
    DeviceError failure = allocate(in_whole_blocks(bytes), memory);
    if (failure || !*memory)
        return failure;
    TRY(cuIpcGetMemHandle(&handle, (CUdeviceptr)*memory));
    shared->owner = getpid();
    memcpy(shared->handle, &handle, sizeof handle);
    return NULL;
}

static DeviceError map_shared(const SharedMemory *shared, size_t bytes, void **memory) {
    (void)bytes;
    CUipcMemHandle handle;
    memcpy(&handle, shared->handle, sizeof handle);
    TRY(cuIpcOpenMemHandle((CUdeviceptr *)memory, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    return NULL;
}

static DeviceError release_shared(const SharedMemory *shared, void *memory, size_t bytes) {
    if (shared->owner == getpid())
        return release(memory, bytes);
    TRY(cuIpcCloseMemHandle((CUdeviceptr)memory));
    return NULL;
}

static DeviceError allocate_mapped(size_t bytes, void **host, void **device) {
    CUdeviceptr address;
    TRY(cuMemHostAlloc(host, bytes, CU_MEMHOSTALLOC_DEVICEMAP));
    TRY(cuMemHostGetDevicePointer(&address, *host, 0));
    *device = (void *)address;
    return NULL;
}

static DeviceError synchronize(void) {
    TRY(cuStreamSynchronize(stream));
    return NULL;
}

static DeviceError read_memory(void *host, const void *memory, size_t bytes) {
    TRY(cuMemcpyDtoHAsync(host, (CUdeviceptr)memory, bytes, stream));
    return synchronize();
}

static DeviceError load(const void *image, size_t bytes, void **module) {
    (void)bytes;
    TRY(cuModuleLoadData((CUmodule *)module, image));
    return NULL;
}

static DeviceError unload(void *module) {
    TRY(cuModuleUnload(module));
    return NULL;
}

static DeviceError find(void *module, const char *name, DeviceFunction *function) {
    CUfunction found;
    TRY(cuModuleGetFunction(&found, module, name));
    TRY(cuFuncGetAttribute(&function->max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, found));
    TRY(cuFuncGetAttribute(&function->static_shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                           found));
    function->handle = found;
    return NULL;
}

// The limit belongs to the function, which other launches share, so it is only ever raised.
static DeviceError prepare(DeviceLaunch *launch) {
    const CUfunction_attribute limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    int allowed;
    TRY(cuFuncGetAttribute(&allowed, limit, launch->function.handle));
    if ((int)launch->shape.shared_bytes > allowed)
        TRY(cuFuncSetAttribute(launch->function.handle, limit, (int)launch->shape.shared_bytes));
    return NULL;
}

static DeviceError launch_kernel(DeviceLaunch *launch) {
    const unsigned *grid = launch->shape.grid, *block = launch->shape.block;
    TRY(cuLaunchKernel(launch->function.handle, grid[0], grid[1], grid[2], block[0], block[1],
                       block[2], launch->shape.shared_bytes, stream, launch->addresses, NULL));
    return NULL;
}

static DeviceError create_event(void **event) {
    TRY(cuEventCreate((CUevent *)event, CU_EVENT_DEFAULT));
    return NULL;
}

static DeviceError record(void *event) {
    TRY(cuEventRecord(event, stream));
    return NULL;
}

static DeviceError elapsed(void *start, void *stop, double *ns) {
    float ms;
    TRY(cuEventElapsedTime(&ms, start, stop));
    *ns = ms * 1e6;
    return NULL;
}

static void *own_stream(void) {
    return stream;
}

const DeviceOps perfsweep_device = {
    .is_gpu = true,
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
    .stream = own_stream,
};
