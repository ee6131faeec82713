// What a cpu kernel may set for its whole thread: the floating-point mode, such as flush-to-zero,
// and the number of OpenMP threads. Each loaded module keeps its own, as if it had the process to
// itself, so that the old kernel and the new do not speed up or slow each other.
#pragma once

#include <fenv.h>

typedef struct {
    femode_t mode;
    int threads;
    // NULL for a module without OpenMP.
    int (*get_threads)(void);
    void (*set_threads)(int);
} ThreadState;

// Just after `library` was loaded. Takes over what its constructors set, and goes back to `before`.
void thread_state_start(ThreadState *state, void *library, const femode_t *before);

// Exchanges it with the thread's. Call it before a launch, and again after.
void thread_state_swap(ThreadState *state);
