#include "build/fingerprint.h"

#include "base/files.h"
#include "base/process.h"

#include <sys/stat.h>

// The digest of a file this large is remembered between runs.
static const off_t LARGE_FILE = 256 << 10;
// File times advance in steps, so a file this fresh may change again without its times changing.
static const double UNSETTLED_S = 0.05;
enum { DEEPEST_FOLDER = 32 };

static GMutex memo_lock;
static GHashTable *memo; // from interned text to interned text

static const char *recall(const char *key) {
    HOLD(&memo_lock);
    return memo ? g_hash_table_lookup(memo, key) : NULL;
}

static const char *remember(const char *key, const char *value) {
    HOLD(&memo_lock);
    memo = memo ? memo : g_hash_table_new(NULL, NULL);
    g_hash_table_insert(memo, (char *)key, (char *)value);
    return value;
}

static const char *digest_contents(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file)
        return "absent";
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)g_mapped_file_get_contents(file),
                      (gssize)g_mapped_file_get_length(file));
    return digest_finish(checksum);
}

static const char *digest_file(const char *path, const struct stat *status) {
    double changed_s = seconds_of(status->st_ctim);
    if ((double)g_get_real_time() / G_USEC_PER_SEC - changed_s < UNSETTLED_S)
        return digest_contents(path);
    const char *version = intern_printf("%s %ju %jd %.9f", path, (uintmax_t)status->st_ino,
                                        (intmax_t)status->st_size, changed_s);
    const char *digest = recall(version);
    if (digest || status->st_size < LARGE_FILE)
        return digest ? digest : remember(version, digest_contents(path));

    const char *note = path_join(cache_path("digests"), digest_text(version));
    char *noted = NULL;
    if (g_file_get_contents(note, &noted, NULL, NULL) && *noted)
        return remember(version, intern_take(noted));
    g_free(noted);
    digest = digest_contents(path);
    if (folder_make(path_folder(note), NULL))
        file_write(note, digest, -1, NULL); // only saves time
    return remember(version, digest);
}

static const char *digest_path(const char *path, int depth) {
    struct stat status;
    if (stat(path, &status) != 0 || depth > DEEPEST_FOLDER)
        return "absent";
    if (!S_ISDIR(status.st_mode))
        return S_ISREG(status.st_mode) ? digest_file(path, &status) : "special";
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GPtrArray) names = folder_list(path);
    FOR_EACH (const char, name, names) {
        digest_add(checksum, name);
        digest_add(checksum, digest_path(path_join(path, name), depth + 1));
    }
    return digest_finish(checksum);
}

const char *fingerprint_path(const char *path) {
    return digest_path(path, 0);
}

const char *fingerprint_tool(const char *path) {
    const char *own = fingerprint_path(path), *key = intern_printf("libraries %s %s", path, own);
    const char *listing = recall(key);
    if (!listing) {
        // Fails for what is not linked dynamically, which then has no libraries.
        char *output = process_output(NULL, COMMAND("ldd", path), NULL);
        listing = remember(key, output ? intern_take(output) : "");
    }
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(checksum, own);
    for (const char *arrow = listing, *end;
         (arrow = strstr(arrow, "=> /")) && (end = strstr(arrow, " (0x")); arrow = end)
        digest_add(checksum,
                   fingerprint_path(intern_take(g_strndup(arrow + 3, (gsize)(end - arrow - 3)))));
    return digest_finish(checksum);
}

// Follows every #include, whatever #if it stands under: too many headers only cost a rebuild.
typedef struct {
    GChecksum *checksum;
    GPtrArray *search;
    GHashTable *seen;
    bool unknowable;
} Scan;

static void scan_file(Scan *scan, const char *path);

// Every folder is tried, not only the first that has the header, for the sake of #include_next.
static void scan_header(Scan *scan, const char *name, const char *own_folder) {
    if (own_folder)
        scan_file(scan, intern_take(g_canonicalize_filename(name, own_folder)));
    FOR_EACH (const char, folder, scan->search)
        scan_file(scan, intern_take(g_canonicalize_filename(name, folder)));
}

static void scan_text(Scan *scan, const char *text, const char *folder) {
    for (const char *at = text; (at = strchr(at, '#'));) {
        const char *start = at;
        while (start > text && (start[-1] == ' ' || start[-1] == '\t'))
            start--;
        at += 1 + strspn(at + 1, " \t");
        if ((start > text && start[-1] != '\n') || !g_str_has_prefix(at, "include"))
            continue;
        at += strspn(at, G_CSET_a_2_z "_");
        at += strspn(at, " \t");
        if (*at == '"' || *at == '<')
            scan_header(scan, intern_until(at + 1, "\">\n"), *at == '"' ? folder : NULL);
        else if (!g_str_has_prefix(folder, "/usr/include"))
            scan->unknowable = true; // a macro names the header
    }
}

static void scan_file(Scan *scan, const char *path) {
    struct stat status;
    if (!g_hash_table_add(scan->seen, (char *)path) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return;
    digest_add(scan->checksum, digest_file(path, &status));
    g_autofree char *text = NULL;
    if (status.st_size < 16 * LARGE_FILE && g_file_get_contents(path, &text, NULL, NULL))
        scan_text(scan, text_after_bom(text), path_folder(path));
}

// The folder of "-Ifolder" or "-I folder", and their like.
static const char *include_folder(const char *const *argument) {
    static const char *const OPTIONS[] = {"-I", "-isystem", "-iquote", "-idirafter",
                                          "--include-path="};
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++)
        if (g_str_has_prefix(*argument, OPTIONS[i]))
            return (*argument)[strlen(OPTIONS[i])] ? *argument + strlen(OPTIONS[i]) : argument[1];
    return NULL;
}

static GPtrArray *search_folders(const char *folder, const char *const *arguments) {
    GPtrArray *search = g_ptr_array_new();
    for (const char *const *argument = arguments; *argument; argument++)
        if (include_folder(argument))
            g_ptr_array_add(search, (char *)intern_take(
                                        g_canonicalize_filename(include_folder(argument), folder)));
    const char *lists[] = {g_getenv("CPATH"), g_getenv("C_INCLUDE_PATH"),
                           "/usr/local/include:/usr/include"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_auto(GStrv) listed = g_strsplit(lists[i] ? lists[i] : "", ":", -1);
        for (char **entry = listed; *entry; entry++)
            g_ptr_array_add(search, (char *)intern_take(g_canonicalize_filename(*entry, folder)));
    }
    return search;
}

const char *fingerprint_inputs(const char *source, const char *folder,
                               const char *const *arguments) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GPtrArray) search = search_folders(folder, arguments);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Scan scan = {checksum, search, seen, false};
    digest_add(checksum, source);
    scan_text(&scan, source, folder);
    for (const char *const *argument = arguments; *argument; argument++) {
        const char *value = strchr(*argument, '=');
        scan_file(&scan,
                  intern_take(g_canonicalize_filename(*argument + (**argument == '@'), folder)));
        if (value)
            scan_file(&scan, intern_take(g_canonicalize_filename(value + 1, folder)));
        if (g_str_equal(*argument, "-include") && argument[1])
            scan_header(&scan, argument[1], folder);
        // The linker may find a static library anywhere.
        scan.unknowable |= g_str_has_prefix(*argument, "-l") &&
                           !g_strv_contains(COMMAND("-lm", "-lpthread", "-lineinfo"), *argument);
    }
    return scan.unknowable ? NULL : digest_finish(checksum);
}
