// Builds in parallel, each distinct request once, through the cache.
#pragma once

#include "code/resources.h"
#include "model/hook.h"
#include "model/rows.h"

typedef struct {
    const char *kind, *arch;
    int jobs;
    double timeout_s;
    const char *folder;   // the run or baseline whose kernels/ receives the code
    bool must_know_files; // that each build reads, even where the cache does not need them
} BuildTarget;

typedef struct {
    Status status; // built, inapplicable, build-failed or timeout
    const char *note;
    char *log;
    const char *digest, *path;
    const char *program; // the program, where the toolchain's output decides it
    bool self_contained;
    const char *missed; // if it failed, the files that it looked for in vain, a line for each
    bool ends_the_run;  // the failure is the disk's or the set-up's, and says nothing of the case
    const char *files;  // that it read, with a newline after each; NULL if it was not watched
    GHashTable *resources; // as resources_read gives them
} Build;

typedef struct BuildPool BuildPool;

// Fails if the target's compiler does not work.
BuildPool *build_pool_new(const BuildTarget *target, GError **error);
void build_pool_free(BuildPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildPool, build_pool_free)

const char *build_pool_compiler(const BuildPool *pool);

// For a request whose output is not yet code. The hook replaces the file with the code that is in
// it, and gives the program. Call this before anything is submitted.
void build_pool_set_extractor(BuildPool *pool, const char *request, const Hook *hook);

// Requests are interned JSON, and start in the order that they come.
void build_pool_submit(BuildPool *pool, const char *request);
// Submits it if need be. The build belongs to the pool.
const Build *build_pool_wait(BuildPool *pool, const char *request);

// Whether the cache has it.
bool build_pool_has(BuildPool *pool, const char *request);

// Waits up to `seconds` for every build, and gives how many there are and how many are done.
void build_pool_progress(BuildPool *pool, double seconds, guint *done, guint *total);
