// The `source` backend: one file, through the device's run-time compiler or the C compiler.
#include "build/backend.h"

#include "base/files.h"
#include "base/fingerprint.h"
#include "base/process.h"
#include "model/device_facts.h"

#include <fnmatch.h>

static const double IDENTIFY_TIMEOUT_S = 120;

// Aligned code keeps an unrelated edit from shifting a loop across a fetch boundary.
static const char *const C_FLAGS[] = {
    "-O3",
    "-fPIC",
    "-shared",
    "-falign-functions=64",
    "-falign-loops=64",
    "-Wl,-Bsymbolic,--no-undefined",
    NULL,
};

// With no request, it is the C compiler.
static bool add_host_compiler(GStrvBuilder *command, const Toolchain *toolchain,
                              json_object *request, GError **error) {
    bool is_cpp = json_get(request, "is_cpp");
    g_auto(GStrv) environment = request_environment(request);
    const char *chosen = g_environ_getenv(environment, is_cpp ? "CXX" : "CC"),
               *usual = is_cpp ? "c++" : "cc";
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(chosen && *chosen ? chosen : usual, NULL, &words, error))
        return false;
    g_strv_builder_addv(command, (const char **)words);
    if (!is_cpp)
        g_strv_builder_add(command, "-Werror=implicit-function-declaration");
    // Otherwise the old kernel and the new would share their inline variables.
    if (is_cpp && !json_get(request, "is_wrapper"))
        g_strv_builder_add(command, "-fvisibility=protected");
    if (!kind_is_gpu(toolchain->kind))
        g_strv_builder_add(command, intern_printf("-march=%s", toolchain->arch));
    return true;
}

// With -### the driver prints its version, the program that does the work, and what "native" means.
static bool identify_c_compiler(Toolchain *toolchain, Child *builder, GError **error) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    if (!add_host_compiler(command, toolchain, NULL, error))
        return false;
    g_strv_builder_add_many(command, "-###", "-E", "-x", "c", "/dev/null", NULL);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *program = g_find_program_in_path(argv[0]);
    if (!program)
        return fail(error, "the C compiler '%s' was not found; install gcc or clang, or set CC",
                    argv[0]);

    g_autoptr(json_object) job = child_request("run");
    json_set_text(job, "folder", "/");
    json_set_texts(job, "arguments", (const char *const *)argv);
    child_send(builder, job);
    ChildFault fault;
    g_autoptr(json_object) reply = child_receive(builder, IDENTIFY_TIMEOUT_S, &fault);
    g_autofree char *output = child_output(builder);
    if (!reply || json_get(reply, "error"))
        return fail(error,
                    "the C compiler '%s' does not work; set CC to one that does. It said: %s",
                    argv[0], output);

    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(checksum, output);
    digest_add(checksum, fingerprint_path(program));
    toolchain->version = intern(argv[0]);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (strstr(*line, " version ") && toolchain->version == intern(argv[0]))
            toolchain->version = intern(g_strstrip(*line));
        if (g_str_has_prefix(*line, " /"))
            digest_add(checksum, fingerprint_path(intern_until(*line + 1, " ")));
    }
    toolchain->identity = digest_finish(checksum);
    return true;
}

static bool identify_runtime_compiler(Toolchain *toolchain, Child *builder, GError **error) {
    g_autoptr(json_object) job = child_request("identify");
    json_set_text(job, "kind", toolchain->kind);
    child_send(builder, job);
    ChildFault fault;
    g_autoptr(json_object) reply = child_receive(builder, IDENTIFY_TIMEOUT_S, &fault);
    if (!reply)
        return fail(error, "the %s compiler %s", toolchain->kind, fault.how);
    toolchain->version = json_get_text(reply, "version");
    toolchain->identity = json_get_text(reply, "identity");
    return toolchain->identity || fail(error, "%s", json_get_text(reply, "error"));
}

bool source_toolchain(Toolchain *toolchain, Child *builder, GError **error) {
    path_remove(toolchain->headers);
    g_autoptr(GPtrArray) headers =
        resources_extract("include/perfsweep", path_join(toolchain->headers, "perfsweep"), error);
    toolchain->headers_digest = fingerprint_path(toolchain->headers);
    return headers &&
           (kind_is_gpu(toolchain->kind) ? identify_runtime_compiler
                                         : identify_c_compiler)(toolchain, builder, error);
}

const char *builtin_request(const char *resource) {
    return intern_printf("{\"backend\":\"source\",\"resource\":\"%s\"}", resource);
}

// Defines go in as text, because as options they would also apply to hipRTC's own header.
static char *read_source(json_object *request, GError **error) {
    const char *resource = json_get_text(request, "resource"),
               *file = json_get_text(request, "file");
    g_autofree char *contents = resource ? g_strdup(resource_text(resource)) : NULL;
    if (!resource && !g_file_get_contents(file, &contents, NULL, error))
        return NULL;
    g_autoptr(GString) source = g_string_new(NULL);
    g_auto(GStrv) defines = json_get_texts(request, "defines");
    for (char **define = defines; *define; define++)
        g_string_append_printf(source, "#define %s\n", *define);
    // Without its folder, so that the same file in another tree gives the same code.
    g_autofree char *name = g_path_get_basename(resource ? resource : file);
    g_string_append_printf(source, "#line 1 \"%s\"\n%s\n", intern_take(g_strescape(name, NULL)),
                           text_after_bom(contents));
    return g_string_free(g_steal_pointer(&source), false);
}

static const char *source_folder(const Toolchain *toolchain, json_object *request) {
    return request_folder(request) ? request_folder(request) : toolchain->headers;
}

static void add_flags(GStrvBuilder *arguments, const Toolchain *toolchain, json_object *request) {
    g_auto(GStrv) flags = json_get_texts(request, "flags");
    g_strv_builder_add(arguments, intern_printf("-I%s", source_folder(toolchain, request)));
    g_strv_builder_add(arguments, intern_printf("-I%s", toolchain->headers));
    g_strv_builder_addv(arguments, (const char **)flags);
}

static const char *source_sources(json_object *request) {
    g_autofree char *source = read_source(request, NULL);
    return digest_text(source);
}

static bool compilers_read_variable(const char *name) {
    static const char *const READ[] = {"*PATH",
                                       "*FLAGS",
                                       "GCC_*",
                                       "CCC_*",
                                       "CLANG*",
                                       "LD*",
                                       "CUDA_*",
                                       "NVRTC*",
                                       "HIPRTC*",
                                       "AMD_COMGR*",
                                       "CCACHE_*",
                                       "NIX_*",
                                       "SOURCE_DATE_EPOCH",
                                       NULL};
    for (const char *const *pattern = READ; *pattern; pattern++)
        if (fnmatch(*pattern, name, 0) == 0)
            return variable_may_matter(name);
    return false;
}

static const char *source_key(const Toolchain *toolchain, json_object *request) {
    // A wrapper is quick to build, and its library would be slow to read for a key.
    g_autofree char *source = json_get(request, "is_wrapper") ? NULL : read_source(request, NULL);
    if (!source)
        return NULL;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (const char *const *flag = C_FLAGS; *flag; flag++)
        digest_add(checksum, *flag);
    // A compiler of the user's choice may be a script, which reads what it likes.
    bool is_chosen =
        !kind_is_gpu(toolchain->kind) && g_getenv(json_get(request, "is_cpp") ? "CXX" : "CC");
    const char *parts[] = {toolchain->identity,
                           toolchain->arch,
                           toolchain->headers_digest,
                           source,
                           json_get_text(request, "flags"),
                           request_environment_digest(
                               request, is_chosen ? variable_may_matter : compilers_read_variable)};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        digest_add(checksum, parts[i]);
    return digest_finish(checksum);
}

static json_object *source_jobs(const Toolchain *toolchain, json_object *request,
                                const char *output, GError **error) {
    bool is_cpp = json_get(request, "is_cpp");
    const char *source_path = path_join(path_folder(output), is_cpp ? "kernel.cpp" : "kernel.c");
    g_autofree char *source = read_source(request, error);
    if (!source || !file_write(source_path, source, -1, error))
        return NULL;
    bool is_gpu = kind_is_gpu(toolchain->kind) && !json_get(request, "is_wrapper");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (!is_gpu) {
        if (!add_host_compiler(builder, toolchain, request, error))
            return NULL;
        g_strv_builder_addv(builder, (const char **)C_FLAGS);
        g_strv_builder_add_many(builder, source_path, "-o", output, NULL);
    }
    add_flags(builder, toolchain, request);
    if (!is_gpu)
        g_strv_builder_add(builder, "-lm");
    g_auto(GStrv) arguments = g_strv_builder_end(builder);

    json_object *job = child_request(is_gpu ? "compile" : "run");
    json_set_texts(job, "arguments", (const char *const *)arguments);
    json_set_text(job, "folder", source_folder(toolchain, request));
    json_set_text(job, "kind", toolchain->kind);
    json_set_text(job, "arch", toolchain->arch);
    json_set_text(job, "source", source_path);
    json_set_text(job, "output", output);
    json_object *jobs = json_object_new_array();
    json_object_array_add(jobs, job);
    return jobs;
}

const Backend SOURCE_BACKEND = {"source", source_key, source_sources, source_jobs};
