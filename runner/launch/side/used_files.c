// This file defines open and fopen, so libc must not put its checking forms in their place.
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include "launch/side/used_files.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FILES = 4096 };

static struct {
    char *path;
    bool was_written;
} files[MOST_FILES];
static int file_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int own_library_count = -1; // until the start

// The kernel's own files say something else each time.
static bool is_data(const char *path) {
    static const char *const FOLDERS[] = {"/proc/", "/sys/", "/dev/"};
    for (size_t i = 0; i < sizeof FOLDERS / sizeof *FOLDERS; i++)
        if (strncmp(path, FOLDERS[i], strlen(FOLDERS[i])) == 0)
            return false;
    return true;
}

static void note_file(const char *path, bool is_written) {
    if (own_library_count < 0 || !is_data(path))
        return;
    pthread_mutex_lock(&lock);
    int known = 0;
    while (known < file_count && strcmp(files[known].path, path) != 0)
        known++;
    if (known == file_count && file_count < MOST_FILES)
        files[file_count++].path = strdup(path);
    if (known < file_count)
        files[known].was_written |= is_written;
    pthread_mutex_unlock(&lock);
}

static int open_and_note(int folder, const char *path, int flags, va_list rest) {
    bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    int file = (int)syscall(SYS_openat, folder, path, flags, has_mode ? va_arg(rest, mode_t) : 0);
    if (file >= 0 && (folder == AT_FDCWD || *path == '/'))
        note_file(path, (flags & O_ACCMODE) != O_RDONLY);
    return file;
}

// Loaded code finds these before libc's own.
#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier,cert-dcl*)
int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int file = open_and_note(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return file;
}

int openat(int folder, const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int file = open_and_note(folder, path, flags, rest);
    va_end(rest);
    return file;
}

FILE *fopen(const char *path, const char *mode) {
    FILE *(*own)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    FILE *file = own(path, mode);
    if (file)
        note_file(path, strpbrk(mode, "wa+"));
    return file;
}

int __open_2(const char *path, int flags) {
    return open(path, flags);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));
int openat64(int folder, const char *path, int flags, ...) __attribute__((alias("openat")));
FILE *fopen64(const char *path, const char *mode) __attribute__((alias("fopen")));
int __open64_2(const char *path, int flags) __attribute__((alias("__open_2")));
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier,cert-dcl*)
#pragma GCC visibility pop

static void add_path(FILE *list, const char *path) {
    char folder[PATH_MAX];
    if (*path != '/' && getcwd(folder, sizeof folder))
        fprintf(list, "%s/", folder);
    fprintf(list, "%s\n", path);
}

typedef struct {
    FILE *list; // NULL to count only
    int count;
} Listing;

static int list_library(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    Listing *listing = context;
    listing->count++;
    if (listing->list && listing->count > own_library_count && is_data(library->dlpi_name))
        add_path(listing->list, library->dlpi_name);
    return 0;
}

void used_files_start(void) {
    Listing listing = {0};
    dl_iterate_phdr(list_library, &listing);
    own_library_count = listing.count;
}

static FILE *start_list(char **text) {
    static size_t size;
    free(*text);
    FILE *list = open_memstream(text, &size);
    if (!list)
        abort();
    return list;
}

const char *used_libraries(void) {
    static char *text;
    Listing listing = {start_list(&text)};
    dl_iterate_phdr(list_library, &listing);
    fclose(listing.list);
    return text;
}

const char *used_data_files(void) {
    static char *text;
    FILE *list = start_list(&text);
    pthread_mutex_lock(&lock);
    for (int i = 0; i < file_count; i++)
        if (files[i].path && !files[i].was_written)
            add_path(list, files[i].path);
    pthread_mutex_unlock(&lock);
    fclose(list);
    return text;
}

bool has_run_programs(void) {
    struct rusage ended;
    bool has_children = waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
    return has_children || (getrusage(RUSAGE_CHILDREN, &ended) == 0 && ended.ru_minflt > 0);
}
