// The kernels/ folder of a run or a baseline. Every file in it is named by a digest: a kernel's
// code (.bin), its program (.json), and the blobs that programs name (.blob).
//
// A run puts code there as it is built, and then each kernel that can be replayed. Baselines copy
// kernels from runs, and runs from baselines. A Kernel is a plain value.
#pragma once

#include "model/hook.h"
#include "model/program.h"

// A write that is cut short leaves six more characters.
#define KERNEL_FILE_PATTERN "^[0-9a-f]{32}\\.(bin|json|blob)(\\.[0-9A-Z]{6})?$"

typedef struct {
    const char *id;     // equal for two kernels exactly when their code and programs are
    const char *digest; // of the code; NULL for a tool or a library that needs no build
    const char *path;   // of the code
    const Program *program;
    Hook reader;        // only for a tool that times itself
    const char *folder; // whose kernels/ it was read from; NULL for one that was just built

    // Where it runs; see plan/placement.h. Kernels share a process only if its name is the same.
    const char *process;            // NULL for the worker
    const char *const *environment; // NAME=VALUE, for that process
    const char *working_folder;     // the same; NULL for ours
} Kernel;

Kernel kernel_new(const char *digest, const char *path, const Program *program);

const char *kernels_blob_path(const char *folder, const char *digest);

// Gives the code's path.
const char *kernels_put_code(const char *folder, const char *digest, GBytes *code, GError **error);
// Its program, and a copy of each library that it names.
bool kernels_put(const char *folder, const Kernel *kernel, GError **error);

// Fails if the kernel is not there. Nothing is executed.
bool kernels_get(const char *folder, const char *id, Kernel *kernel, GError **error);

// Fails if a file of the kernel is not what its digest says.
bool kernels_copy(const char *from, const char *to, const char *id, GError **error);

// Deletes all but the kernels whose ids are in the set.
void kernels_keep_only(const char *folder, GHashTable *ids);
