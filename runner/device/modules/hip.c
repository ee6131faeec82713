// AMD GPUs, through the HIP runtime 5.2 or later. `make hip-nvidia` builds the same file for HIP's
// NVIDIA platform.
#include "device/binding.h"

#include <hip/hip_runtime_api.h>
#include <string.h>
#include <unistd.h>

static hipStream_t stream;

static const char *explain(int status) {
    return hipGetErrorString((hipError_t)status);
}

#ifdef __HIP_PLATFORM_NVIDIA__
static DeviceError describe_platform(int index, const hipDeviceProp_t *properties,
                                     DeviceInfo *info) {
    int shared;
    TRY(hipCUDAErrorTohipError(
        cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, index)));
    snprintf(info->arch, sizeof info->arch, "sm_%d%d", properties->major, properties->minor);
    info->kernel_module = "nvidia";
    info->shared_bytes = (size_t)shared;
    return NULL;
}

static DeviceError prepare(DeviceLaunch *launch) {
    const CUfunction_attribute limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    int allowed;
    TRY(hipFuncGetAttribute(&allowed, limit, launch->function.handle));
    if ((int)launch->shape.shared_bytes > allowed)
        TRY(hipCUResultTohipError(
            cuFuncSetAttribute(launch->function.handle, limit, (int)launch->shape.shared_bytes)));
    return NULL;
}
#else
static DeviceError describe_platform(int index, const hipDeviceProp_t *properties,
                                     DeviceInfo *info) {
    (void)index;
    snprintf(info->arch, sizeof info->arch, "%s", properties->gcnArchName);
    info->kernel_module = "amdgpu";
    info->shared_bytes = properties->sharedMemPerBlock;
    info->max_threads_per_axis = UINT32_MAX;
    return NULL;
}

static DeviceError prepare(DeviceLaunch *launch) {
    (void)launch;
    return NULL;
}
#endif

static DeviceError count(int *devices) {
    TRY(hipGetDeviceCount(devices));
    TRY(hipInit(0));
    return NULL;
}

static DeviceError describe(int index, DeviceInfo *info) {
    hipDeviceProp_t properties;
    hipDevice_t device;
    hipUUID uuid;
    int version;
    TRY(hipGetDeviceProperties(&properties, index));
    TRY(hipDeviceGet(&device, index));
    TRY(hipDeviceGetUuid(&uuid, device));
    TRY(hipDeviceGetPCIBusId(info->pci_id, sizeof info->pci_id, index));
    TRY(hipRuntimeGetVersion(&version));
    memcpy(info->uuid, uuid.bytes, sizeof info->uuid);
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    snprintf(info->runtime, sizeof info->runtime, "HIP runtime %d", version);
    info->compute_units = properties.multiProcessorCount;
    info->wave_size = properties.warpSize;
    info->clock_mhz = properties.clockRate / 1000;
    info->memory_bytes = properties.totalGlobalMem;
    info->cache_bytes = (size_t)properties.l2CacheSize;
    for (int axis = 0; axis < 3; axis++) {
        info->max_grid[axis] = (unsigned)properties.maxGridSize[axis];
        info->max_block[axis] = (unsigned)properties.maxThreadsDim[axis];
    }
    return describe_platform(index, &properties, info);
}

static DeviceError attach(int index) {
    TRY(hipSetDevice(index));
    TRY(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return NULL;
}

// From ROCm 7 on an error is kept until it is read, and a library would take ours for its own.
static hipError_t cleared(hipError_t status) {
    (void)hipGetLastError();
    return status;
}

static DeviceError allocate(size_t bytes, void **memory) {
    hipError_t status = cleared(hipMalloc(memory, bytes));
    if (status != hipSuccess)
        *memory = NULL;
    return *memory || status == hipErrorOutOfMemory ? NULL
                                                    : binding_error("hipMalloc", explain(status));
}

static DeviceError release(void *memory, size_t bytes) {
    (void)bytes;
    TRY(hipFree(memory));
    return NULL;
}

static DeviceError allocate_shared(size_t bytes, void **memory, SharedMemory *shared) {
    hipIpcMemHandle_t handle;
    _Static_assert(sizeof handle <= sizeof shared->handle, "the handle fits");
    DeviceError failure = allocate(in_whole_blocks(bytes), memory);
    if (failure || !*memory)
        return failure;
    TRY(hipIpcGetMemHandle(&handle, *memory));
    shared->owner = getpid();
    memcpy(shared->handle, &handle, sizeof handle);
    return NULL;
}

static DeviceError map_shared(const SharedMemory *shared, size_t bytes, void **memory) {
    (void)bytes;
    hipIpcMemHandle_t handle;
    memcpy(&handle, shared->handle, sizeof handle);
    TRY(hipIpcOpenMemHandle(memory, handle, hipIpcMemLazyEnablePeerAccess));
    return NULL;
}

static DeviceError release_shared(const SharedMemory *shared, void *memory, size_t bytes) {
    if (shared->owner == getpid())
        return release(memory, bytes);
    TRY(hipIpcCloseMemHandle(memory));
    return NULL;
}

static DeviceError allocate_mapped(size_t bytes, void **host, void **device) {
    TRY(hipHostMalloc(host, bytes, hipHostMallocMapped | hipHostMallocCoherent));
    TRY(hipHostGetDevicePointer(device, *host, 0));
    return NULL;
}

static DeviceError synchronize(void) {
    TRY(hipStreamSynchronize(stream));
    return NULL;
}

static DeviceError read_memory(void *host, const void *memory, size_t bytes) {
    TRY(hipMemcpyAsync(host, memory, bytes, hipMemcpyDeviceToHost, stream));
    return synchronize();
}

static DeviceError load(const void *image, size_t bytes, void **module) {
    (void)bytes;
    hipError_t status = cleared(hipModuleLoadData((hipModule_t *)module, image));
    return status ? binding_error("hipModuleLoadData", explain(status)) : NULL;
}

static DeviceError unload(void *module) {
    TRY(hipModuleUnload(module));
    return NULL;
}

static DeviceError find(void *module, const char *name, DeviceFunction *function) {
    hipFunction_t found;
    hipError_t status = cleared(hipModuleGetFunction(&found, module, name));
    if (status)
        return binding_error("hipModuleGetFunction", explain(status));
    TRY(hipFuncGetAttribute(&function->max_threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                            found));
    TRY(hipFuncGetAttribute(&function->static_shared_bytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                            found));
    function->handle = found;
    return NULL;
}

static DeviceError launch_kernel(DeviceLaunch *launch) {
    const unsigned *grid = launch->shape.grid, *block = launch->shape.block;
    TRY(hipModuleLaunchKernel(launch->function.handle, grid[0], grid[1], grid[2], block[0],
                              block[1], block[2], launch->shape.shared_bytes, stream,
                              launch->addresses, NULL));
    return NULL;
}

static DeviceError create_event(void **event) {
#ifdef hipEventDisableSystemFence
    // The fence would write the caches back inside the timed span.
    TRY(hipEventCreateWithFlags((hipEvent_t *)event, hipEventDisableSystemFence));
#else
    TRY(hipEventCreateWithFlags((hipEvent_t *)event, hipEventDefault));
#endif
    return NULL;
}

static DeviceError record(void *event) {
    TRY(hipEventRecord(event, stream));
    return NULL;
}

static DeviceError elapsed(void *start, void *stop, double *ns) {
    float ms;
    TRY(hipEventElapsedTime(&ms, start, stop));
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
