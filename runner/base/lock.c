#include "base/lock.h"

#include "base/files.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct FileLock {
    int descriptor;
    const char *path_to_remove;
};

// NFS locks only files that are open for writing. In a sticky folder, Linux refuses O_CREAT on
// another user's file.
static int open_lock_file(const char *path) {
    const int flags = O_CLOEXEC | O_NOFOLLOW;
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | flags, 0666);
    if (descriptor >= 0 || (errno != EEXIST && !path_exists(path)))
        return descriptor;
    descriptor = open(path, O_RDWR | flags);
    return descriptor >= 0 ? descriptor : open(path, O_RDONLY | flags);
}

static int open_for_everyone(const char *path) {
    enum { ATTEMPTS = 5, PAUSE_US = 20000 };
    // Its maker may not have opened it to others yet, or its holder may just have removed it.
    int descriptor = open_lock_file(path);
    for (int attempt = 1; descriptor < 0 && attempt < ATTEMPTS; attempt++) {
        g_usleep(PAUSE_US);
        descriptor = open_lock_file(path);
    }
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && status.st_nlink == 1 &&
        !status.st_size && (status.st_mode & 0666) != 0666)
        fchmod(descriptor, 0666); // whatever the umask; only its owner can
    return descriptor;
}

typedef struct {
    int descriptor;
    GAsyncQueue *outcome; // one more than errno
} Waiter;

// The lock belongs to the open file. If the caller has given up and closed that, it ends here.
static void *wait_in_line(void *data) {
    g_autofree Waiter *waiter = data;
    int failure = TEMP_FAILURE_RETRY(flock(waiter->descriptor, LOCK_EX)) ? errno : 0;
    close(waiter->descriptor);
    g_async_queue_push(waiter->outcome, GINT_TO_POINTER(failure + 1));
    g_async_queue_unref(waiter->outcome);
    return NULL;
}

static bool longest_wait(const LockWait *wait, double *seconds, GError **error) {
    const char *asked = g_getenv("PERFSWEEP_LOCK_WAIT");
    char *end;
    *seconds = asked ? g_ascii_strtod(asked, &end) : wait->most_s;
    return !asked || (*asked && !*end && *seconds >= 0) ||
           fail(error, "PERFSWEEP_LOCK_WAIT is '%s'; write a number of seconds", asked);
}

// flock has no time limit, and asking again and again would let a busy holder always come first.
static bool wait_for_lock(int descriptor, const char *path, const LockWait *wait, GError **error) {
    static const double YEAR_S = 365 * 86400;
    static const char *said;
    double seconds;
    if (!longest_wait(wait, &seconds, error))
        return false;
    if (g_atomic_pointer_exchange(&said, wait->message) != wait->message)
        say("%s", wait->message);
    g_autoptr(GAsyncQueue) outcome = g_async_queue_new();
    Waiter waiter = {fcntl(descriptor, F_DUPFD_CLOEXEC, 0), g_async_queue_ref(outcome)};
    g_thread_unref(g_thread_new("lock", wait_in_line, g_memdup2(&waiter, sizeof waiter)));
    void *ending =
        g_async_queue_timeout_pop(outcome, (guint64)(fmin(seconds, YEAR_S) * G_USEC_PER_SEC));
    if (!ending)
        return fail(error,
                    "gave up after %s of waiting for the lock %s. Its holder may be stuck (lslocks "
                    "names it); PERFSWEEP_LOCK_WAIT sets the seconds to wait",
                    text_span(seconds), path);
    errno = GPOINTER_TO_INT(ending) - 1;
    return !errno || fail_errno(error, "lock", path);
}

static FileLock *take_lock(const char *path, int kind, const LockWait *wait, GError **error) {
    int descriptor = open_for_everyone(path);
    if (descriptor < 0) {
        fail_errno(error, "open the lock", path);
        return NULL;
    }
    g_autoptr(FileLock) lock = g_memdup2(&(FileLock){descriptor}, sizeof(FileLock));
    if (flock(descriptor, kind | LOCK_NB) == 0)
        return g_steal_pointer(&lock);
    if (errno != EWOULDBLOCK)
        fail_errno(error, "lock", path);
    else if (!wait)
        fail(error, "another perfsweep is using %s", path_folder(path));
    else if (wait_for_lock(descriptor, path, wait, error))
        return g_steal_pointer(&lock);
    return NULL;
}

FileLock *file_lock(const char *path, const LockWait *wait, GError **error) {
    return take_lock(path, LOCK_EX, wait, error);
}

FileLock *file_lock_shared(const char *path, GError **error) {
    return take_lock(path, LOCK_SH, NULL, error);
}

// The last holder may have removed the file between our opening it and our locking it.
FileLock *file_lock_tidily(const char *path, const LockWait *wait, GError **error) {
    for (FileLock *lock; (lock = file_lock(path, wait, error)); file_unlock(lock)) {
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
