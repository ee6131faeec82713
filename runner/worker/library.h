// One case of a shared object with the interface of <perfsweep/library.h>.
#pragma once

#include "worker/buffers.h"

typedef struct Library Library;

// `code_path` is the wrapper that was built, unless the record names a ready one.
Library *library_open(Buffers *buffers, const char *code_path, const LaunchRecord *record,
                      GError **error);
void library_close(Library *library);

DeviceError library_enqueue(Library *library);
// NULL if it did not say.
const char *library_kernel_name(const Library *library);
