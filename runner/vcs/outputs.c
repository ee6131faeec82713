#include "vcs/outputs.h"

#include "base/files.h"

#include <stdio.h>
#include <sys/stat.h>

static const gint64 NS_PER_S = 1000000000;

static gint64 ns_of(struct timespec time) {
    return time.tv_sec * NS_PER_S + time.tv_nsec;
}

// It has a line for each time that the step ran, with its start and its end.
static const char *times_file(const char *suite_file) {
    return path_join(cache_path("prepared"), digest_text(path_real(path_folder(suite_file))));
}

// Files are stamped by the coarse clock, which lags behind the exact one.
gint64 outputs_clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return ns_of(now);
}

// A cache that cannot be written is no reason to stop.
void outputs_remember(const char *suite_file, gint64 start_ns) {
    const char *path = times_file(suite_file);
    FILE *times = folder_make(path_folder(path), NULL) ? fopen(path, "ae") : NULL;
    if (!times)
        return;
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    fprintf(times, "%" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n", start_ns, ns_of(end));
    fclose(times);
}

bool is_output_of_prepare(const char *suite_file, const char *path) {
    struct stat status;
    g_autofree char *times = NULL;
    if (lstat(path, &status) != 0 ||
        !g_file_get_contents(times_file(suite_file), &times, NULL, NULL))
        return false;
    gint64 written_ns = ns_of(status.st_mtim);
    char *rest = times;
    for (gint64 start_ns; (start_ns = g_ascii_strtoll(rest, &rest, 10));) {
        gint64 end_ns = g_ascii_strtoll(rest, &rest, 10);
        if (start_ns <= written_ns && written_ns <= end_ns)
            return true;
    }
    return false;
}
