// What every part uses: errors, interned text, the clock.
//
// Text in plans, results and manifests is interned: it lives as long as the process, so those
// structs are plain values, and two texts are equal exactly when their pointers are.
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#define PERFSWEEP_VERSION "0.3.0"

// Visits a GPtrArray, which may grow meanwhile. It must not hold NULL.
#define FOR_EACH(Type, item, array)                                                                \
    for (guint item##_index = 0, item##_on = 1; item##_on && item##_index < (array)->len;          \
         item##_index++)                                                                           \
        for (Type *item = (item##_on = 0, (array)->pdata[item##_index]); !item##_on; item##_on = 1)

// Holds the mutex to the end of the block.
#define HOLD(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(mutex)

// Sets `error` and gives false, in a way that static analysis can see.
#define fail(...) (set_error(__VA_ARGS__), failed())
void set_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
static inline bool failed(void) {
    return false;
}

// A line for the person at the terminal, on stderr.
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

const char *intern(const char *text);
const char *intern_take(char *text);
// The start of the text, before any of the characters in `stops`.
const char *intern_until(const char *text, const char *stops);
const char *intern_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

// The first 128 bits of the SHA-256, in hex.
enum { DIGEST_DIGITS = 32 };
const char *digest_text(const char *text);
// Digests name files, so one that was read from a file must be checked.
bool is_digest(const char *text);
const char *digest_finish(GChecksum *checksum);
// Adds one part of a compound key, so that ("ab", "c") and ("a", "bc") differ.
void digest_add(GChecksum *checksum, const char *part);

// Sorts an array of texts, bytewise.
void sort_texts(GPtrArray *texts);
const char *text_after_bom(const char *text);

double seconds_of(struct timespec time);
double seconds_now(void);
// By the clock that dates files, which may be set back.
double wall_clock_s(void);
const char *timestamp_now(void);
// An ISO 8601 date, with or without a time, in the same form. UTC unless it says. NULL if it is
// none.
const char *timestamp_from(const char *text);

// A file that is compiled into the program, by its path in the source tree; NULL if there is none.
const char *resource_text(const char *path);
GBytes *resource_bytes(const char *path);
