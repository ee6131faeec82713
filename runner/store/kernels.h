// The kernels/ folder of a run or a baseline. Code and launch records are named by their digests.
#pragma once

#include "model/hook.h"

// A write that is cut short leaves six more characters.
#define KERNEL_FILE_PATTERN "^[0-9a-f]{32}\\.(bin|json)(\\.[0-9A-Z]{6})?$"

typedef struct {
    const char *id;        // equal for two kernels exactly when their code and launches are
    const char *digest;    // of the code
    const char *path;      // of the code
    const char *launch;    // the launch record, as JSON
    const char *signature; // of its buffers; NULL if the record is damaged
    Hook reader;           // only for a tool that times itself
} Kernel;

Kernel kernel_new(const char *digest, const char *path, const char *launch);

// Gives the code's path.
const char *kernels_put_code(const char *folder, const char *digest, GBytes *code, GError **error);
bool kernels_put_record(const char *folder, const Kernel *kernel, GError **error);

// Fails if the kernel is not there whole. Nothing is executed.
bool kernels_get(const char *folder, const char *id, Kernel *kernel, GError **error);
// Whether the code of a kernel from kernels_get is what its digest says.
bool kernels_verify(const Kernel *kernel, GError **error);

bool kernels_copy(const char *from, const char *to, const char *id, GError **error);

// Deletes all but the kernels whose ids are in the set.
void kernels_keep_only(const char *folder, GHashTable *ids);
