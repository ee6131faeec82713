// The interface of the `library` backend: a shared object that puts work on perfsweep's stream.
// It exports the first three functions below. They are called from one thread, with the device
// current.
#ifndef PERFSWEEP_LIBRARY_H
#define PERFSWEEP_LIBRARY_H

#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PERFSWEEP_OK, PERFSWEEP_INAPPLICABLE, PERFSWEEP_FAILED };

// One case. It lasts from perfsweep_create to perfsweep_destroy. Members are only ever added at the
// end.
typedef struct {
    void *stream;           // a hipStream_t or a cudaStream_t; NULL on the cpu
    void *const *arguments; // the address of each of the kernel's `args`, as a launch takes them
    int argument_count;
    const char *const
        *options;          // NAME=VALUE, up to a NULL: the case's values and the kernel's `options`
    void *state;           // the library's own
    char kernel_name[512]; // what it chose to run, if it can tell; a change shows in the report
    char message[512];     // why, when it does not return PERFSWEEP_OK
} PerfsweepCall;

// Not timed: make handles and choose algorithms here.
int perfsweep_create(PerfsweepCall *call);
// Timed. It must not wait for the stream, which is held back until the launches are queued.
int perfsweep_enqueue(PerfsweepCall *call);
// Called only after perfsweep_create has succeeded.
void perfsweep_destroy(PerfsweepCall *call);
// Optional: the library's name and version, such as "OpenBLAS 0.3.21", for the reports.
const char *perfsweep_version(void);

// "" if there is no such option.
static inline const char *perfsweep_text(const PerfsweepCall *call, const char *name) {
    size_t length = strlen(name);
    for (const char *const *option = call->options; *option; option++)
        if (strncmp(*option, name, length) == 0 && (*option)[length] == '=')
            return *option + length + 1;
    return "";
}

static inline double perfsweep_number(const PerfsweepCall *call, const char *name) {
    return strtod(perfsweep_text(call, name), NULL);
}

static inline void *perfsweep_buffer(const PerfsweepCall *call, int argument) {
    return *(void *const *)call->arguments[argument];
}

#ifdef __cplusplus
}
#endif

#endif
