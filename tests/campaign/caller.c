// A kernel that only calls planted.c, which is a shared library.
#include <perfsweep/portable.h>

void planted(float *x, float *y, unsigned *memory, int n, int steps, int is_hit);

PS_KERNEL caller(float *x, float *y, unsigned *memory, int n, int steps, int is_hit) {
    planted(x, y, memory, n, steps, is_hit);
}
