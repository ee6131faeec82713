#include "build/backend.h"

#include "base/files.h"
#include "base/process.h"

#include <fnmatch.h>

static const char *no_key(const Toolchain *toolchain G_GNUC_UNUSED,
                          json_object *request G_GNUC_UNUSED) {
    return NULL;
}

static const char *no_sources(json_object *request G_GNUC_UNUSED) {
    return "";
}

static const Backend NO_BUILD = {"none", no_key, no_sources, NULL};
static const Backend *const BACKENDS[] = {&SOURCE_BACKEND, &COMPILE_BACKEND, &NO_BUILD};

const Backend *backend_of(json_object *request) {
    const Backend *const *backend = BACKENDS;
    while (!g_str_equal((*backend)->name, json_get_text(request, "backend")))
        backend++;
    return *backend;
}

const char *request_sources(const char *request) {
    g_autoptr(json_object) parsed = json_parse(request);
    return backend_of(parsed)->sources(parsed);
}

const char *request_folder(json_object *request) {
    const char *file = json_get_text(request, "file");
    return file ? path_folder(file) : json_get_text(request, "folder");
}

GStrv request_environment(json_object *request) {
    g_auto(GStrv) changes = json_get_texts(request, "environment");
    return environment_with((const char *const *)changes);
}

const char *request_environment_digest(json_object *request, bool (*matters)(const char *name)) {
    g_auto(GStrv) environment = request_environment(request);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (char **setting = environment; *setting; setting++)
        if (matters(intern_until(*setting, "=")))
            g_ptr_array_add(chosen, *setting);
    sort_texts(chosen);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    FOR_EACH (const char, setting, chosen)
        digest_add(checksum, setting);
    return digest_finish(checksum);
}

bool variable_may_matter(const char *name) {
    static const char *const FLEETING[] = {
        // Shells and terminals.
        "_", "PWD", "OLDPWD", "SHLVL", "HOSTNAME", "TMPDIR", "COLUMNS", "LINES", "DISPLAY",
        "WINDOWID", "STY", "TERM", "TERM_*", "COLORTERM", "TMUX*", "SSH_*", "XDG_*", "DBUS_*",
        "VSCODE_*", "GIT_*", "*_VISIBLE_DEVICES", "PERFSWEEP_*",
        // Schedulers and CI.
        "SLURM*", "SBATCH_*", "GITHUB_*", "ACTIONS_*", "RUNNER_*", "CI_*", "GITLAB_*",
        "BUILDKITE_*", "JENKINS_*", "HUDSON_*", "BUILD_ID", "BUILD_NUMBER", "BUILD_TAG",
        "BUILD_*URL", "BUILD_DISPLAY_NAME", "RUN_*_URL", "JOB_*", "CHANGE_*", "BRANCH_NAME",
        "STAGE_NAME", "NODE_NAME", "EXECUTOR_NUMBER", "INVOCATION_ID", "JOURNAL_STREAM", "*_TOKEN",
        NULL};
    for (const char *const *pattern = FLEETING; *pattern; pattern++)
        if (fnmatch(*pattern, name, 0) == 0)
            return false;
    return true;
}
