// planted.c as a shared library, for the library backend.
#include <perfsweep/library.h>

void planted(float *x, float *y, unsigned *memory, int n, int steps, int is_hit);

int perfsweep_create(PerfsweepCall *call) {
    return PERFSWEEP_OK;
}

int perfsweep_enqueue(PerfsweepCall *call) {
    planted(perfsweep_buffer(call, 0), perfsweep_buffer(call, 1), perfsweep_buffer(call, 2),
            *(int *)call->arguments[3], *(int *)call->arguments[4], *(int *)call->arguments[5]);
    return PERFSWEEP_OK;
}

void perfsweep_destroy(PerfsweepCall *call) {}
