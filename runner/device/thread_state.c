#include "device/thread_state.h"

#include <dlfcn.h>
#include <stddef.h>

void thread_state_start(ThreadState *state, void *library, const femode_t *before) {
    fegetmode(&state->mode);
    fesetmode(before);
    state->get_threads = dlsym(library, "omp_get_max_threads");
    state->set_threads = state->get_threads ? dlsym(library, "omp_set_num_threads") : NULL;
    if (state->set_threads)
        state->threads = state->get_threads();
}

void thread_state_swap(ThreadState *state) {
    femode_t mode = state->mode;
    fegetmode(&state->mode);
    fesetmode(&mode);
    if (state->set_threads) {
        int threads = state->threads;
        state->threads = state->get_threads();
        state->set_threads(threads);
    }
}
