#include "plan/software.h"

#include "base/fingerprint.h"
#include "base/process.h"
#include "base/text.h"
#include "suite/external_code.h"

// A library's own file often has its version in its name.
static const char *name_and_build(const char *path, const char *digest) {
    return intern_printf("%s (build %.8s)", intern_take(g_path_get_basename(path_real(path))),
                         digest);
}

// The first one's name. The digest is of all, since the change may be in one that it depends on.
static const char *software_of_libraries(GArray *libraries) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < libraries->len; i++)
        digest_add(checksum, fingerprint_briefly(g_array_index(libraries, UsedFile, i).path));
    return name_and_build(g_array_index(libraries, UsedFile, 0).path, digest_finish(checksum));
}

// Any other program might pass over the option, and do its work.
static bool knows_version_option(const char *path) {
    static const char PROGRAMS[] =
        "/(([^/"
        "]*-)?(cc|c\\+\\+|gcc|g\\+\\+|clang|clang\\+\\+|gfortran)(-[0-9.]+)?|amdclang(\\+\\+)?|"
        "nvcc|hipcc|icp?x|rustc|iree-compile|(rocblas|hipblaslt)-bench)$";
    return g_regex_match_simple(PROGRAMS, path, G_REGEX_RAW, 0);
}

// The first line that has a number such as 1.2, or NULL.
static const char *ask_for_version(const char *path) {
    g_autofree char *printed =
        process_output(NULL, TEXTS("timeout", "10", path, "--version"), NULL);
    g_auto(GStrv) lines = g_strsplit(printed ? printed : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_regex_match_simple("[0-9]\\.[0-9]", *line, G_REGEX_RAW, 0))
            return intern(text_printable(g_strstrip(*line)));
    return NULL;
}

static const char *software_of_program(const char *path) {
    const char *version = knows_version_option(path) ? ask_for_version(path) : NULL;
    return version ? version : name_and_build(path, fingerprint_briefly(path));
}

// `files` are those of its command. A script says more than its interpreter does.
static const char *software_of_tool(GPtrArray *files) {
    bool is_interpreted =
        files->len > 1 && g_regex_match_simple("/((ba|da|z)?sh|env|perl|python[0-9.]*)$",
                                               files->pdata[0], G_REGEX_RAW, 0);
    return software_of_program(files->pdata[is_interpreted ? 1 : 0]);
}

// The program of a build's last command, which writes the code. NULL if it has none.
static const char *compiler_of(const char *build) {
    g_autoptr(json_object) request = json_parse(build);
    json_object *steps = json_get(request, "steps");
    if (!json_length(steps))
        return NULL;
    g_auto(GStrv) command = json_get_texts(json_at(steps, json_length(steps) - 1), "command");
    return find_program(*command, json_get_text(request, "folder"), request);
}

const char *software_of_case(const Sweep *sweep, const PlannedCase *planned,
                             const CheckReply *reply, GArray *libraries) {
    if (reply->version)
        return reply->version;
    if (libraries->len)
        return software_of_libraries(libraries);
    const char *compiler = compiler_of(planned->kernel.build);
    if (compiler)
        return software_of_program(compiler);
    g_autoptr(GPtrArray) files = external_files(planned);
    return files->len ? software_of_tool(files) : intern(build_pool_compiler(sweep->pool));
}
