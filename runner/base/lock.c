#include "base/lock.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct FileLock {
    int descriptor;
    const char *path_to_remove;
};

static FileLock *take_lock(const char *path, int kind, const char *waiting, GError **error) {
    // NFS locks only files that are open for writing; another user's file may only be read.
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0)
        descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0) {
        fail_errno(error, "open the lock", path);
        return NULL;
    }
    int refused = flock(descriptor, kind | LOCK_NB);
    if (refused && errno == EWOULDBLOCK && waiting) {
        static const char *said;
        if (g_atomic_pointer_exchange(&said, waiting) != waiting)
            say("%s", waiting);
        refused = TEMP_FAILURE_RETRY(flock(descriptor, kind));
    }
    if (refused) {
        if (errno == EWOULDBLOCK)
            fail(error, "another perfsweep is using %s", path_folder(path));
        else
            fail_errno(error, "lock", path);
        close(descriptor);
        return NULL;
    }
    return g_memdup2(&(FileLock){descriptor}, sizeof(FileLock));
}

FileLock *file_lock(const char *path, const char *waiting, GError **error) {
    return take_lock(path, LOCK_EX, waiting, error);
}

FileLock *file_lock_shared(const char *path, GError **error) {
    return take_lock(path, LOCK_SH, NULL, error);
}

// The last holder may have removed the file between our opening it and our locking it.
FileLock *file_lock_tidily(const char *path, const char *waiting, GError **error) {
    for (FileLock *lock; (lock = file_lock(path, waiting, error)); file_unlock(lock)) {
        struct stat held, named;
        if (fstat(lock->descriptor, &held) == 0 && stat(path, &named) == 0 &&
            held.st_ino == named.st_ino) {
            lock->path_to_remove = intern(path);
            return lock;
        }
    }
    return NULL;
}

void file_unlock(FileLock *lock) {
    if (lock->path_to_remove)
        unlink(lock->path_to_remove);
    close(lock->descriptor);
    g_free(lock);
}
