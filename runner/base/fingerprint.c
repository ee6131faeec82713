#include "base/fingerprint.h"

#include "base/files.h"
#include "base/memo.h"
#include "base/process.h"

#include <sys/stat.h>

// The digest of a file this large is remembered between runs.
static const off_t LARGE_FILE = 256 << 10;
// File times advance in steps, so a file this fresh may change again without its times changing.
static const double UNSETTLED_S = 0.05;
enum { DEEPEST_FOLDER = 32 };

static Memo memo;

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
    if (wall_clock_s() - changed_s < UNSETTLED_S)
        return digest_contents(path);
    const char *version = intern_printf("%s %ju %jd %.9f", path, (uintmax_t)status->st_ino,
                                        (intmax_t)status->st_size, changed_s);
    const char *digest = memo_recall(&memo, version);
    if (digest || status->st_size < LARGE_FILE)
        return digest ? digest : memo_keep(&memo, version, digest_contents(path));

    const char *note = path_join(cache_path("digests"), digest_text(version));
    char *noted = NULL;
    if (g_file_get_contents(note, &noted, NULL, NULL) && *noted)
        return memo_keep(&memo, version, intern_take(noted));
    g_free(noted);
    digest = digest_contents(path);
    if (folder_make(path_folder(note), NULL))
        file_write(note, digest, -1, NULL); // only saves time
    return memo_keep(&memo, version, digest);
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

const char *fingerprint_briefly(const char *path) {
    enum { END_BYTES = 4 << 20 };
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return "absent";
    if (status.st_size <= (off_t)2 * END_BYTES)
        return digest_file(path, &status);
    const char *version = intern_printf("briefly %s %.9f", path, seconds_of(status.st_ctim));
    if (memo_recall(&memo, version))
        return memo_recall(&memo, version);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file || g_mapped_file_get_length(file) != (gsize)status.st_size)
        return "absent";
    const guchar *contents = (const guchar *)g_mapped_file_get_contents(file);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(checksum, intern_printf("%jd", (intmax_t)status.st_size));
    g_checksum_update(checksum, contents, END_BYTES);
    g_checksum_update(checksum, contents + status.st_size - END_BYTES, END_BYTES);
    return memo_keep(&memo, version, digest_finish(checksum));
}

const char *fingerprint_linked(const char *path, const char *(*of_file)(const char *path)) {
    const char *own = of_file(path), *key = intern_printf("libraries %s %s", path, own);
    const char *listing = memo_recall(&memo, key);
    if (!listing) {
        // Fails for what is not linked dynamically, which then has no libraries.
        char *output = process_output(NULL, TEXTS("ldd", path), NULL);
        listing = memo_keep(&memo, key, output ? intern_take(output) : "");
    }
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (const char *arrow = listing, *end;
         (arrow = strstr(arrow, "=> /")) && (end = strstr(arrow, " (0x")); arrow = end)
        digest_add(checksum, of_file(intern_take(g_strndup(arrow + 3, (gsize)(end - arrow - 3)))));
    return digest_finish(checksum);
}
