// A lock between processes, through a file. It ends with its holder.
#pragma once

#include "base/base.h"

typedef struct FileLock FileLock;

typedef struct {
    const char *message; // said the first time that it has to wait
    double most_s;       // unless PERFSWEEP_LOCK_WAIT says otherwise
} LockWait;

// Any user can take it. With no `wait`, a lock that is taken is an error at once.
FileLock *file_lock(const char *path, const LockWait *wait, GError **error);
// Many can hold this one at once, and keep file_lock out meanwhile.
FileLock *file_lock_shared(const char *path, GError **error);
// For folders that users see: the file is there only while it is held.
FileLock *file_lock_tidily(const char *path, const LockWait *wait, GError **error);
void file_unlock(FileLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileLock, file_unlock)
