// The `compile` backend: any command that writes a code object.
#include "build/backend.h"

#include "base/files.h"
#include "base/fingerprint.h"
#include "build/step.h"

static const char *compile_sources(json_object *request) {
    json_object *steps = json_get(request, "steps");
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < json_length(steps); i++) {
        g_auto(GStrv) command = json_get_texts(json_at(steps, i), "command");
        for (char **word = command + 1; *word; word++) {
            g_autofree char *path = g_canonicalize_filename(*word, request_folder(request));
            digest_add(checksum, fingerprint_briefly(path));
        }
    }
    return digest_finish(checksum);
}

// Any program may read any variable. The toolchain stands for what it learns in other ways.
static const char *compile_key(const Toolchain *toolchain, json_object *request) {
    if (!json_get(request, "toolchain"))
        return NULL;
    g_auto(GStrv) tools = json_get_texts(request, "toolchain");
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    // The identity of the C compiler says what -march=native means on this machine.
    const char *parts[] = {json_get_text(request, "steps"),
                           json_get_text(request, "files"),
                           request_folder(request),
                           request_environment_digest(request, variable_may_matter),
                           toolchain->arch,
                           toolchain->identity};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        digest_add(checksum, parts[i]);
    for (char **tool = tools; *tool; tool++) {
        digest_add(checksum, fingerprint_path(*tool));
        digest_add(checksum, fingerprint_linked(*tool, fingerprint_path));
    }
    return digest_finish(checksum);
}

static json_object *compile_jobs(const Toolchain *toolchain G_GNUC_UNUSED, json_object *request,
                                 const char *output, GError **error) {
    const char *fillings[] = {"{output}", output, "{scratch}", path_folder(output), NULL};
    json_object *steps = json_get(request, "steps");
    if (!step_write_files(json_get(request, "files"), path_folder(output), error))
        return NULL;
    json_object *jobs = json_object_new_array();
    for (size_t i = 0; i < json_length(steps); i++)
        json_object_array_add(
            jobs, step_job(json_at(steps, i), json_get_text(request, "folder"), fillings));
    return jobs;
}

const Backend COMPILE_BACKEND = {"compile", compile_key, compile_sources, compile_jobs};
