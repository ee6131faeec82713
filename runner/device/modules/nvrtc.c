// Source to cubin, through NVRTC.
#include "device/binding.h"

#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>

static const char *explain(int status) {
    return nvrtcGetErrorString((nvrtcResult)status);
}

static DeviceError version(char *text, size_t size) {
    int major, minor;
    TRY(nvrtcVersion(&major, &minor));
    snprintf(text, size, "NVRTC %d.%d", major, minor);
    return NULL;
}

static DeviceError print_log(nvrtcProgram program) {
    size_t size;
    TRY(nvrtcGetProgramLogSize(program, &size));
    char *log = calloc(size + 1, 1);
    if (log && nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS)
        fputs(log, stderr);
    free(log);
    return NULL;
}

static DeviceError build(nvrtcProgram program, const char **options, int count, char **code,
                         size_t *bytes) {
    nvrtcResult compiled = nvrtcCompileProgram(program, count, options);
    DeviceError unread = print_log(program);
    if (compiled != NVRTC_SUCCESS || unread)
        return unread ? unread : binding_error("nvrtcCompileProgram", explain(compiled));
    TRY(nvrtcGetCUBINSize(program, bytes));
    if (!*bytes)
        return "NVRTC made no machine code; remove the flag -dlto or -arch=compute_XX";
    if (!(*code = malloc(*bytes)))
        return "out of memory";
    TRY(nvrtcGetCUBIN(program, *code));
    return NULL;
}

static DeviceError compile(const char *source, const char *name, const char *arch,
                           const char *const *flags, int flag_count, char **code, size_t *bytes) {
    char target[300];
    snprintf(target, sizeof target, "--gpu-architecture=%s", arch);
    // The toolkit's headers, such as cuda_fp16.h, are not built into NVRTC.
    // CUDA 13 keeps those of libcu++ and CUB in a folder of their own.
    const char *options[flag_count + 4];
    memcpy(options, flags, (size_t)flag_count * sizeof *flags);
    options[flag_count] = target;
    options[flag_count + 1] = "-I" SDK_HEADERS;
    options[flag_count + 2] = "-I" SDK_HEADERS "/cccl";
    // From 12.9 on, NVRTC starts the driver to reach a cache of its own, which ours makes needless.
    int major, minor;
    TRY(nvrtcVersion(&major, &minor));
    options[flag_count + 3] = "--no-cache";
    int count = flag_count + (major * 100 + minor >= 1209 ? 4 : 3);

    nvrtcProgram program;
    TRY(nvrtcCreateProgram(&program, source, name, 0, NULL, NULL));
    DeviceError error = build(program, options, count, code, bytes);
    TRY(nvrtcDestroyProgram(&program));
    return error;
}

const CompilerOps perfsweep_compiler = {.version = version, .compile = compile};
