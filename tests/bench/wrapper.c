// Calls the function of kernels.c that the case names, in a shared library.
#include <dlfcn.h>
#include <perfsweep/library.h>

typedef void Kernel(const float *x, float *out, float *spare, unsigned long long size,
                    unsigned long long count);

int perfsweep_create(PerfsweepCall *call) {
    void *library = dlopen("libtrials.so", RTLD_NOW);
    call->state = library ? dlsym(library, perfsweep_text(call, "entry")) : NULL;
    return call->state ? PERFSWEEP_OK : PERFSWEEP_FAILED;
}

int perfsweep_enqueue(PerfsweepCall *call) {
    ((Kernel *)call->state)(perfsweep_buffer(call, 0), perfsweep_buffer(call, 1),
                            perfsweep_buffer(call, 2), *(unsigned long long *)call->arguments[3],
                            *(unsigned long long *)call->arguments[4]);
    return PERFSWEEP_OK;
}

void perfsweep_destroy(PerfsweepCall *call) {}
