// Leads the loader to a baseline's copies of the libraries, however the code asks for them: by
// name, by a search path that is built into it, or with dlopen and a whole path.
//
// This is a shared object for LD_AUDIT; see rtld-audit(7). PERFSWEEP_STORED_LIBRARIES has two lines
// for each library: where it was, and where its copy is.
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

unsigned la_version(unsigned version) {
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

// `was` and `wanted` are compared whole, or only by their files' names.
static char *copy_of(const char *wanted, const char *(*part_of)(const char *path)) {
    static char was[PATH_MAX], copy[PATH_MAX];
    const char *lines = getenv("PERFSWEEP_STORED_LIBRARIES");
    while (lines && *lines) {
        const char *second = strchr(lines, '\n') + 1, *end = strchr(second, '\n');
        snprintf(was, sizeof was, "%.*s", (int)(second - 1 - lines), lines);
        snprintf(copy, sizeof copy, "%.*s", (int)(end - second), second);
        if (strcmp(part_of(was), part_of(wanted)) == 0)
            return copy;
        lines = end + 1;
    }
    return NULL;
}

static const char *whole(const char *path) {
    return path;
}

static const char *file_name(const char *path) {
    return basename(path);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    (void)cookie;
    if (flag != LA_SER_ORIG)
        return (char *)name;
    char *copy = copy_of(name, whole);
    if (!copy)
        copy = copy_of(name, file_name);
    return copy ? copy : (char *)name;
}
