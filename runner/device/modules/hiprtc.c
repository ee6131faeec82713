// Source to code object, through hipRTC.
#include "device/binding.h"

#include <dlfcn.h>
#include <hip/hiprtc.h>
#include <stdlib.h>
#include <string.h>

#ifdef __HIP_PLATFORM_NVIDIA__
#define TARGET_OPTION "--gpu-architecture="
#define COMPILER_SYMBOL nvrtcCompileProgram
// hiprtcGetCode gives PTX here, which the driver would compile again at each load.
#define hiprtcGetCodeSize(...) nvrtcResultTohiprtcResult(nvrtcGetCUBINSize(__VA_ARGS__))
#define hiprtcGetCode(...) nvrtcResultTohiprtcResult(nvrtcGetCUBIN(__VA_ARGS__))
static const char *const FIXED_OPTIONS[] = {"-I" SDK_HEADERS};
#else
#define TARGET_OPTION "--offload-arch="
#define COMPILER_SYMBOL hiprtcCompileProgram
// Without -fuse-cuid=none, HIP 6 gives other bytes each time it compiles the same source.
static const char *const FIXED_OPTIONS[] = {"-I" SDK_HEADERS, "-fuse-cuid=none"};
#endif

enum { FIXED_COUNT = sizeof FIXED_OPTIONS / sizeof *FIXED_OPTIONS };

static const char *explain(int status) {
    return hiprtcGetErrorString((hiprtcResult)status);
}

static DeviceError version(char *text, size_t size) {
    hiprtcProgram program;
    // The first program loads comgr, the real compiler, so that it is seen among our libraries.
    TRY(hiprtcCreateProgram(&program, "\n", "version", 0, NULL, NULL));
    TRY(hiprtcDestroyProgram(&program));
    // hiprtcVersion says 9.0 in every release of ROCm. The library's file has the true number.
    Dl_info library;
    char *path =
        dladdr((void *)COMPILER_SYMBOL, &library) ? realpath(library.dli_fname, NULL) : NULL;
    snprintf(text, size, "hipRTC of %s", path ? strrchr(path, '/') + 1 : "an unknown library");
    free(path);
    return NULL;
}

static DeviceError print_log(hiprtcProgram program) {
    size_t size;
    TRY(hiprtcGetProgramLogSize(program, &size));
    char *log = calloc(size + 1, 1);
    if (log && size && hiprtcGetProgramLog(program, log) == HIPRTC_SUCCESS)
        fputs(log, stderr);
    free(log);
    return NULL;
}

static DeviceError build(hiprtcProgram program, const char **options, int count, char **code,
                         size_t *bytes) {
    hiprtcResult compiled = hiprtcCompileProgram(program, count, options);
    DeviceError unread = print_log(program);
    if (compiled != HIPRTC_SUCCESS || unread)
        return unread ? unread : binding_error("hiprtcCompileProgram", explain(compiled));
    TRY(hiprtcGetCodeSize(program, bytes));
    if (!(*code = malloc(*bytes)))
        return "out of memory";
    TRY(hiprtcGetCode(program, *code));
    return NULL;
}

static DeviceError compile(const char *source, const char *name, const char *arch,
                           const char *const *flags, int flag_count, char **code, size_t *bytes) {
    char target[300];
    snprintf(target, sizeof target, TARGET_OPTION "%s", arch);
    const char *options[1 + flag_count + FIXED_COUNT];
    options[0] = target;
    memcpy(options + 1, flags, (size_t)flag_count * sizeof *flags);
    memcpy(options + 1 + flag_count, FIXED_OPTIONS, sizeof FIXED_OPTIONS);

    hiprtcProgram program;
    TRY(hiprtcCreateProgram(&program, source, name, 0, NULL, NULL));
    DeviceError error = build(program, options, 1 + flag_count + FIXED_COUNT, code, bytes);
    TRY(hiprtcDestroyProgram(&program));
    return error;
}

const CompilerOps perfsweep_compiler = {.version = version, .compile = compile};
