// y = 2x, and a chain of arithmetic that takes the time. The campaign plants its faults in knobs.h,
// or in this file in place of that.
#include <perfsweep/portable.h>

#include "knobs.h"

#ifndef VARIANT
#define VARIANT 0
#endif

#if PS_GPU
#define STATE __device__
#define TOGETHER __syncthreads()
#define ENTROPY clock64()
#else
#include <time.h>
#define STATE static
#define TOGETHER
#define ENTROPY entropy()

static ps_u64 entropy(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (ps_u64)time.tv_nsec;
}
#endif

enum {
    RIGHT,
    ALL,
    ONE_ELEMENT,
    UNWRITTEN,
    ONLY_FIRST,
    LATER,
    EVERY_OTHER,
    SOMETIMES,
    SPOILS_INPUT,
    OVERRUNS,
    CRASHES
};

// Never launched. Its size moves the kernel, so code differs and speed does not.
PS_KERNEL padding(volatile float *data) {
#pragma GCC unroll 512
    for (int i = 0; i < 8 * (SALT + VARIANT); i++)
        data[i] = (float)(i + SALT);
}

STATE unsigned module_launches;
STATE ps_u64 dice;

// `memory` keeps a count that is the case's own. It starts as poison.
PS_KERNEL planted(float *x, float *y, unsigned *memory, int n, int steps, int is_hit) {
    int wrong = is_hit ? WRONG : RIGHT;
    unsigned before = module_launches,
             launches = wrong != RIGHT && *memory < 1u << 30 ? *memory : 0;
    ps_u64 roll = dice;
    TOGETHER;
    if (PS_THREAD == 0) {
        module_launches += is_hit;
        dice = (roll ^ roll >> 29 ^ ENTROPY) * 0x9e3779b97f4a7c15;
        if (wrong != RIGHT)
            *memory = launches + 1;
    }
    if ((wrong == ONLY_FIRST && before > 0) || (wrong == EVERY_OTHER && before % 2))
        return;
    if (is_hit && (double)(roll >> 40) < SHARE * (1 << 24))
        steps = (int)(steps * (double)FACTOR);
    float value = x[0];
#pragma GCC unroll 8
    for (int step = 0; step < steps; step++)
        value = value * 0.5f + 1;
    // The chain ends at 2.
    FOR_EACH_ELEMENT (i, (ps_u64)n - (wrong == UNWRITTEN))
        y[i] = (wrong == ALL ? 1.01f : 1) * value * x[i] + (wrong == ONE_ELEMENT && i == n / 3);
    TOGETHER;
    if (PS_THREAD == 0 && wrong == SOMETIMES && roll >> 62 == 1)
        y[n / 2] += 1;
    if (PS_THREAD != 0 || (wrong >= LATER && launches < DELAY))
        return;
    if (wrong == LATER)
        y[n / 2] += 1;
    if (wrong == SPOILS_INPUT)
        x[n - 1] = 3;
    if (wrong == OVERRUNS)
        y[n] = 3;
    if (wrong == CRASHES)
        y[1LL << 44] = 3;
}

// With SHARES_THE_BUG, it has come to be wrong in the same way.
PS_KERNEL reference(float *x, float *y, unsigned *memory, int n, int steps, int is_hit) {
    int wrong = SHARES_THE_BUG && is_hit ? WRONG : RIGHT;
    FOR_EACH_ELEMENT (i, (ps_u64)n - (wrong == UNWRITTEN))
        y[i] = (wrong == ALL ? 1.01f : 1) * 2 * x[i] + (wrong == ONE_ELEMENT && i == n / 3);
}
