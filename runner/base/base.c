#include "base/base.h"

#include <gio/gio.h>
#include <stdio.h>

void set_error(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(
        error, g_error_new_valist(g_quark_from_static_string("perfsweep"), 0, format, arguments));
    va_end(arguments);
}

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s\n", line);
}

// Not g_intern_string, whose table takes memory by the square of its size.
const char *intern(const char *text) {
    static GMutex lock;
    static GStringChunk *texts;
    // Most texts come again and again, and threads need not wait for each other for those.
    static _Thread_local const char *recent[1024];
    if (!text)
        return NULL;
    const char **slot = &recent[g_str_hash(text) % G_N_ELEMENTS(recent)];
    if (*slot && strcmp(*slot, text) == 0)
        return *slot;
    HOLD(&lock);
    texts = texts ? texts : g_string_chunk_new(1 << 16);
    return *slot = g_string_chunk_insert_const(texts, text);
}

const char *intern_take(char *text) {
    const char *interned = intern(text);
    g_free(text);
    return interned;
}

const char *intern_until(const char *text, const char *stops) {
    size_t length = strcspn(text, stops);
    char small[64];
    if (length >= sizeof small)
        return intern_take(g_strndup(text, length));
    *(char *)mempcpy(small, text, length) = '\0';
    return intern(small);
}

const char *intern_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return intern_take(text);
}

const char *digest_text(const char *text) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(checksum, text);
    return digest_finish(checksum);
}

const char *digest_finish(GChecksum *checksum) {
    return intern_take(g_strndup(g_checksum_get_string(checksum), DIGEST_DIGITS));
}

void digest_add(GChecksum *checksum, const char *part) {
    part = part ? part : "";
    g_checksum_update(checksum, (const guchar *)part, (gssize)strlen(part) + 1);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sort_texts(GPtrArray *texts) {
    g_ptr_array_sort(texts, compare_texts);
}

const char *text_after_bom(const char *text) {
    return g_str_has_prefix(text, "\uFEFF") ? text + strlen("\uFEFF") : text;
}

double seconds_of(struct timespec time) {
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

double wall_clock_s(void) {
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}

double seconds_now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

const char *timestamp_now(void) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return intern_take(g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ"));
}

bool is_digest(const char *text) {
    return text && strlen(text) == DIGEST_DIGITS && !text[strspn(text, "0123456789abcdef")];
}

GBytes *resource_bytes(const char *path) {
    g_autofree char *full = g_strconcat("/perfsweep/", path, NULL);
    return g_resources_lookup_data(full, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}

const char *resource_text(const char *path) {
    g_autoptr(GBytes) bytes = resource_bytes(path);
    // Uncompressed resources point into the program's image and end in a NUL.
    return bytes ? g_bytes_get_data(bytes, NULL) : NULL;
}

const char *timestamp_from(const char *text) {
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autofree char *whole = text ? g_strconcat(text,
                                                strlen(text) == 10   ? "T00:00:00"
                                                : strlen(text) == 16 ? ":00"
                                                                     : "",
                                                NULL)
                                  : NULL;
    g_autoptr(GDateTime) given = whole ? g_date_time_new_from_iso8601(whole, utc) : NULL;
    g_autoptr(GDateTime) time = given ? g_date_time_to_utc(given) : NULL;
    return time ? intern_take(g_date_time_format(time, "%Y-%m-%dT%H:%M:%SZ")) : NULL;
}
