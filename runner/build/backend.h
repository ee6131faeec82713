// Backends turn a suite's build request into a job for a builder process, and a cache key.
#pragma once

#include "base/child.h"

typedef struct {
    const char *kind, *arch;
    const char *version;  // of the compiler behind `source`
    const char *identity; // changes whenever that compiler does
    const char *headers;  // the folder with <perfsweep/portable.h>
    const char *headers_digest;
} Toolchain;

typedef struct {
    const char *name;
    // Of all that shapes the code, apart from the files that the build reads. NULL if it is not to
    // be cached.
    const char *(*key)(const Toolchain *toolchain, json_object *request);
    // Of the files that the request itself names, wherever they lie and whatever compiles them.
    const char *(*sources)(json_object *request);
    // An array of jobs, which leave the code in `output`. Other files may go beside it. NULL for
    // the backend of kernels that need no build.
    json_object *(*jobs)(const Toolchain *toolchain, json_object *request, const char *output,
                         GError **error);
} Backend;

extern const Backend SOURCE_BACKEND, COMPILE_BACKEND;

const Backend *backend_of(json_object *request);
const char *request_sources(const char *request);
// Where its commands run. NULL for one of the program's own files.
const char *request_folder(json_object *request);
// Ours, with the request's changes.
GStrv request_environment(json_object *request);
// Of the variables that `matters` chooses.
const char *request_environment_digest(json_object *request, bool (*matters)(const char *name));
// False only for variables that terminals and CI systems change from one job to the next.
bool variable_may_matter(const char *name);

// Finds out which compiler `source` would use, and writes the headers that kernels may include.
bool source_toolchain(Toolchain *toolchain, Child *builder, GError **error);

// The request that builds one of the program's own kernel files.
const char *builtin_request(const char *resource);
