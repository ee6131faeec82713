#include "code/disassembly.h"

#include "base/files.h"
#include "base/process.h"
#include "code/elf_file.h"

// On the PATH, or else under the SDK's folder.
static const char *find_tool(const char *name, const char *variable, const char *usual,
                             const char *within) {
    const char *beside = path_join(g_getenv(variable) ? g_getenv(variable) : usual, within, name);
    char *found = path_exists(beside) ? g_strdup(beside) : g_find_program_in_path(name);
    return found ? intern_take(found) : NULL;
}

static char *raw_listing(const char *path, const char *arch, GError **error) {
    g_autoptr(GBytes) code = file_read(path, error);
    ElfFile elf;
    if (!code || !(elf_open(&elf, code) ||
                   fail(error, "The code is not one ELF file, so it is not disassembled.")))
        return NULL;
    if (elf.header.e_machine == EM_CUDA) {
        const char *tool = find_tool("nvdisasm", "CUDA_PATH", "/usr/local/cuda", "bin");
        return tool || fail(error, "To see the disassembly, install nvdisasm and run perfsweep "
                                   "report on this folder.")
                   ? process_output(NULL, TEXTS(tool, "--print-code", "--no-dataflow", path), error)
                   : NULL;
    }
    bool is_amd = elf.header.e_machine == EM_AMDGPU;
    const char *tool = is_amd ? NULL : intern_take(g_find_program_in_path("objdump"));
    tool = tool ? tool : find_tool("llvm-objdump", "ROCM_PATH", "/opt/rocm", "llvm/bin");
    const char *target =
        is_amd && arch ? intern_printf("--mcpu=%.*s", (int)strcspn(arch, ":"), arch) : NULL;
    return tool || fail(error, "To see the disassembly, install llvm-objdump and run perfsweep "
                               "report on this folder.")
               ? process_output(
                     NULL, TEXTS(tool, "-d", "--no-show-raw-insn", "--section=.text", path, target),
                     error)
               : NULL;
}

// Addresses, labels and registers' numbers move whenever any other instruction changes.
static char *clean_listing(const char *path, const char *arch, GError **error) {
    static const char *const CLEANINGS[][2] = {
        {"(?:^.*file format.*|^\\s*(?://|\\.(?!text|L_)).*|\\s*(?://|# "
         ").*|/\\*[^*]*\\*/|^\\s*[0-9a-f]+:(?=\\s)|^[0-9a-f]{8,} | ;$)",
         ""},
        {"(?:0x)?\\b[0-9a-f]+ <([^>+]*)[^>]*>", "<\\1>"},
        {"\\.L_x_\\d+|-?0x[0-9a-f]+(?=\\(%rip\\))", "_"},
        {"\\b(U?[RP]|[vsa]|[xyz]mm)(?:\\d+\\b|\\[\\d+:\\d+\\])(?:\\.reuse)?", "\\1"},
        {"[ \\t]+", " "},
        {"^\\s*\\n", ""},
    };
    g_autofree char *raw = raw_listing(path, arch, error);
    char *text = raw ? g_utf8_make_valid(raw, -1) : NULL;
    for (size_t i = 0; text && i < G_N_ELEMENTS(CLEANINGS); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(
            CLEANINGS[i][0], G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
        g_autofree char *before = text;
        text = g_regex_replace(pattern, before, -1, 0, CLEANINGS[i][1], 0, error);
    }
    return text;
}

typedef struct {
    const char *path, *arch;
    gsize is_made;
    char *text;
    GError *error;
} Listing;

// Code files are named by their contents, so a listing never goes stale.
static Listing *listing_of(const char *path, const char *arch, bool *is_new) {
    static GMutex lock;
    static GHashTable *listings;
    HOLD(&lock);
    listings = listings ? listings : g_hash_table_new(NULL, NULL);
    path = intern(path);
    *is_new = !g_hash_table_contains(listings, path);
    if (*is_new)
        g_hash_table_insert(listings, (char *)path,
                            g_memdup2(&(Listing){path, arch}, sizeof(Listing)));
    return g_hash_table_lookup(listings, path);
}

static void *make_listing(void *data) {
    Listing *listing = data;
    if (g_once_init_enter(&listing->is_made)) {
        listing->text = clean_listing(listing->path, listing->arch, &listing->error);
        g_once_init_leave(&listing->is_made, 1);
    }
    return NULL;
}

void disassemble_ahead(const char *path, const char *arch) {
    bool is_new;
    Listing *listing = listing_of(path, arch, &is_new);
    if (is_new)
        g_thread_unref(g_thread_new("disassembly", make_listing, listing));
}

const char *disassemble(const char *path, const char *arch, GError **error) {
    Listing *listing = listing_of(path, arch, &(bool){0});
    make_listing(listing);
    return listing->text || fail(error, "%s", listing->error->message) ? listing->text : NULL;
}

const char *matrix_instructions_in(const char *listing) {
    g_autoptr(GRegex) pattern =
        g_regex_new("\\b(?:v_(?:s?mfma|s?wmma)\\w*|[BDHIQ]G?MMA[\\w.]*|UTC\\w*MMA[\\w.]*|tdp\\w+)",
                    G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, listing, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        char *name = (char *)intern_take(g_match_info_fetch(match, 0));
        if (g_hash_table_insert(
                counts, name,
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)) + 1)))
            g_ptr_array_add(names, name);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (char, name, names)
        g_string_append_printf(text, "%s%u × %s", text->len ? ", " : "",
                               GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)), name);
    return intern(text->len ? text->str : "none");
}

char *listing_diff(const char *before, const char *after, GError **error) {
    g_autofree char *folder = g_dir_make_tmp("perfsweep-XXXXXX", error);
    char *diff = NULL;
    if (!folder)
        return NULL;
    // Its exit code is 1 when they differ.
    if (file_write(path_join(folder, "before"), before, -1, error) &&
        file_write(path_join(folder, "after"), after, -1, error))
        g_spawn_sync(
            folder,
            (char **)TEXTS("diff", "-U2", "--label=before", "--label=after", "before", "after"),
            NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &diff, NULL, NULL,
            error);
    path_remove(folder);
    return diff;
}
