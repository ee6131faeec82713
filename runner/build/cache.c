#include "build/cache.h"

#include "base/files.h"
#include "build/reads.h"

#include <sys/stat.h>
#include <utime.h>

// An entry ends with the SHA-256 of the rest, so one that a crash cut short is a miss.
enum { SEAL_BYTES = 64 };

// Trimming looks at every entry, so it waits until this share of the limit has been added.
enum { TRIM_EVERY = 20 };

// A key remembers this many states of its files, such as those of several branches.
enum { MOST_LISTS = 16 };

static const char *entry_path(const char *key) {
    return intern_printf("%s/%.2s/%s", cache_path("builds"), key, key);
}

static GBytes *fetch(const char *key) {
    g_autoptr(GBytes) entry = file_read(entry_path(key), NULL);
    if (!entry || g_bytes_get_size(entry) <= SEAL_BYTES)
        return NULL;
    size_t size = g_bytes_get_size(entry) - SEAL_BYTES;
    g_autoptr(GBytes) code = g_bytes_new_from_bytes(entry, 0, size);
    g_autofree char *seal = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, code);
    if (memcmp(seal, (const char *)g_bytes_get_data(entry, NULL) + size, SEAL_BYTES) != 0)
        return NULL;
    utime(entry_path(key), NULL);
    return g_steal_pointer(&code);
}

static void store(Cache *cache, const char *key, GBytes *code) {
    g_atomic_pointer_add(&cache->stored_bytes, (gssize)g_bytes_get_size(code));
    g_autofree char *seal = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, code);
    g_autoptr(GString) entry =
        g_string_new_len(g_bytes_get_data(code, NULL), (gssize)g_bytes_get_size(code));
    g_string_append(entry, seal);
    if (folder_make(path_folder(entry_path(key)), NULL))
        file_write(entry_path(key), entry->str, (gssize)entry->len, NULL);
}

static char *fetch_text(const char *key) {
    g_autoptr(GBytes) bytes = fetch(key);
    return bytes ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

static void store_text(Cache *cache, const char *key, const char *text) {
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    store(cache, key, bytes);
}

// Under a build's key are the digests of its lists, the latest first. Each list is under its
// digest, and the code under the two together.
static GStrv lists_of(const char *key) {
    g_autofree char *digests = fetch_text(key);
    return g_strsplit(digests ? digests : "", " ", -1);
}

static const char *code_key(const char *key, const char *list_digest) {
    return digest_text(intern_printf("%s %s", key, list_digest));
}

// NULL if the list does not hold.
static const char *files_if_unchanged(Cache *cache, const char *list_digest, const char *folder) {
    static const char CHANGED[] = "changed";
    const char *question = intern_printf("%s %s", list_digest, folder);
    const char *files = memo_recall(&cache->files, question);
    if (!files) {
        g_autofree char *list =
            list_digest == digest_text("") ? g_strdup("") : fetch_text(list_digest);
        files = list && reads_hold(list, folder) ? reads_files_of_list(list, folder) : CHANGED;
        memo_keep(&cache->files, question, files);
    }
    return files == CHANGED ? NULL : files;
}

GBytes *cache_find(Cache *cache, const char *key, const char *folder, const char **files) {
    g_auto(GStrv) digests = lists_of(key);
    for (char **digest = digests; *digest; digest++) {
        *files = files_if_unchanged(cache, intern(*digest), folder ? folder : "");
        GBytes *code = *files ? fetch(code_key(key, *digest)) : NULL;
        if (code)
            return code;
    }
    *files = NULL;
    return NULL;
}

void cache_add(Cache *cache, const char *key, const char *list, GBytes *code) {
    const char *own = digest_text(list);
    g_autofree char *stored = fetch_text(own);
    if (*list && !stored)
        store_text(cache, own, list);
    store(cache, code_key(key, own), code);
    g_auto(GStrv) earlier = lists_of(key);
    g_autoptr(GString) digests = g_string_new(own);
    for (int i = 0; earlier[i] && i + 1 < MOST_LISTS; i++)
        if (!g_str_equal(earlier[i], own))
            g_string_append_printf(digests, " %s", earlier[i]);
    store_text(cache, key, digests->str);
}

bool cache_limit(gint64 *bytes, GError **error) {
    static const char UNITS[] = "KMGT";
    const char *text = g_getenv("PERFSWEEP_CACHE_SIZE");
    char *end;
    double number = g_ascii_strtod(text && *text ? text : "5G", &end);
    const char *unit = *end ? strchr(UNITS, g_ascii_toupper(*end)) : NULL;
    number *= unit ? pow(1024, (double)(unit - UNITS + 1)) : 1;
    if (end == text || !(number >= 0 && number < 0x1p62) ||
        !g_strv_contains((const char *[]){"", "B", "iB", NULL}, end + !!unit))
        return fail(error, "PERFSWEEP_CACHE_SIZE is '%s'; write a size such as 500M or 20G", text);
    *bytes = (gint64)number;
    return true;
}

typedef struct {
    const char *path;
    gint64 size;
    double used_s;
} CacheEntry;

static int latest_first(const void *a, const void *b) {
    double first = ((const CacheEntry *)a)->used_s, second = ((const CacheEntry *)b)->used_s;
    return (first < second) - (first > second);
}

// A run copies what it needs into its own folder, so another run's trimming cannot harm it.
static void trim(gint64 limit, gint64 added) {
    // Two runs at once may lose a count, which only puts the trimming off.
    const char *tally = cache_path("added"), *earlier = file_read_line(tally);
    added += earlier ? g_ascii_strtoll(earlier, NULL, 10) : 0;
    if (added <= limit / TRIM_EVERY &&
        file_write(tally, intern_printf("%" G_GINT64_FORMAT, added), -1, NULL))
        return;
    path_remove(tally);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(CacheEntry));
    g_autoptr(GPtrArray) shelves = folder_list(cache_path("builds"));
    FOR_EACH (const char, shelf, shelves) {
        const char *folder = path_join(cache_path("builds"), shelf);
        g_autoptr(GPtrArray) names = folder_list(folder);
        FOR_EACH (const char, name, names) {
            struct stat status;
            if (stat(path_join(folder, name), &status) == 0)
                g_array_append_vals(entries,
                                    &(CacheEntry){path_join(folder, name), status.st_size,
                                                  seconds_of(status.st_mtim)},
                                    1);
        }
    }
    g_array_sort(entries, latest_first);
    for (guint i = 0; i < entries->len; i++) {
        const CacheEntry *entry = &g_array_index(entries, CacheEntry, i);
        if ((limit -= entry->size) < 0)
            path_remove(entry->path);
    }
}

void cache_close(Cache *cache, gint64 limit) {
    if (cache->stored_bytes)
        trim(limit, cache->stored_bytes);
    memo_clear(&cache->files);
}
