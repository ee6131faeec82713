#include "build/builder.h"

#include "base/child.h"
#include "base/files.h"
#include "base/process.h"
#include "build/watch.h"
#include "device/registry.h"

#include <link.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const gint64 MOST_CODE_BYTES = 1 << 30;

static const CompilerOps *load_compiler(const CompilerOps **loaded, json_object *request,
                                        GError **error) {
    if (!*loaded)
        *loaded = compiler_load(device_kind_named(json_get_text(request, "kind")), error);
    return *loaded;
}

// By size and date: a compiler library is too large to read at the start of every cold run.
static int stamp_library(struct dl_phdr_info *library, size_t size G_GNUC_UNUSED, void *checksum) {
    struct stat status;
    if (*library->dlpi_name && stat(library->dlpi_name, &status) == 0)
        digest_add(checksum, intern_printf("%s %jd %jd", strrchr(library->dlpi_name, '/'),
                                           (intmax_t)status.st_size, (intmax_t)status.st_mtime));
    return 0;
}

static bool identify(void *state, json_object *request, json_object *reply, GError **error) {
    const CompilerOps *compiler = load_compiler(state, request, error);
    char version[64];
    if (!compiler)
        return false;
    DeviceError failure = compiler->version(version, sizeof version);
    if (failure)
        return fail(error, "%s", failure);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(checksum, version);
    digest_add(checksum, g_getenv("HIPRTC_COMPILE_OPTIONS_APPEND"));
    digest_add(checksum, g_getenv("HIPRTC_LINK_OPTIONS_APPEND"));
    dl_iterate_phdr(stamp_library, checksum);
    json_set_text(reply, "version", version);
    json_set_text(reply, "identity", digest_finish(checksum));
    return true;
}

static bool enter_folder(json_object *request, GError **error) {
    const char *folder = json_get_text(request, "folder");
    return chdir(folder) == 0 || fail_errno(error, "enter", folder);
}

static bool compile_source(const CompilerOps *compiler, json_object *request, GError **error) {
    g_auto(GStrv) flags = json_get_texts(request, "arguments");
    g_autofree char *source = NULL;
    if (!g_file_get_contents(json_get_text(request, "source"), &source, NULL, error))
        return false;
    char *code = NULL;
    size_t size = 0;
    DeviceError failure =
        compiler->compile(source, "kernel.cu", json_get_text(request, "arch"),
                          (const char *const *)flags, (int)g_strv_length(flags), &code, &size);
    bool built = failure ? fail(error, "%s", failure)
                         : file_write(json_get_text(request, "output"), code, (gssize)size, error);
    free(code);
    return built;
}

static bool run_program(json_object *request, GError **error) {
    g_auto(GStrv) argv = json_get_texts(request, "arguments");
    gint64 most_bytes = json_get_integer(request, "most_stdout_bytes");
    Redirection to = {json_get_text(request, "stdin"), json_get_text(request, "stdout"),
                      most_bytes ? most_bytes : MOST_CODE_BYTES};
    return process_run_redirected((const char *const *)argv, &to, error);
}

// In the job's folder and environment, and watched if it asks. With no compiler, runs a program.
static bool do_job(const CompilerOps *compiler, json_object *request, json_object *reply,
                   GError **error) {
    if (!enter_folder(request, error))
        return false;
    WatchDepth depth = (WatchDepth)json_get_integer(request, "watch");
    bool is_watched = depth != WATCH_NOTHING && watch_start(depth);
    if (is_watched)
        g_free(watch_take_log());
    g_auto(GStrv) changes = json_get_texts(request, "environment");
    g_auto(GStrv) undoing = environment_change((const char *const *)changes);
    bool succeeded =
        compiler ? compile_source(compiler, request, error) : run_program(request, error);
    g_strfreev(environment_change((const char *const *)undoing));
    g_autofree char *log = is_watched ? watch_take_log() : g_strdup_printf("%c\t\n", TOUCH_UNKNOWN);
    json_set_text(reply, "reads", log);
    return succeeded;
}

static bool compile(void *state, json_object *request, json_object *reply, GError **error) {
    const CompilerOps *compiler = load_compiler(state, request, error);
    return compiler && do_job(compiler, request, reply, error);
}

static bool run_command(void *state G_GNUC_UNUSED, json_object *request, json_object *reply,
                        GError **error) {
    return do_job(NULL, request, reply, error);
}

void builder_main(void) {
    static const ChildJob jobs[] = {
        {"identify", identify}, {"compile", compile}, {"run", run_command}, {0}};
    static const CompilerOps *compiler;
    // The worker that feeds the GPU comes first.
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
    child_serve(jobs, &compiler);
}

void tool_main(void) {
    child_serve((const ChildJob[]){{"run", run_command}, {0}}, NULL);
}
