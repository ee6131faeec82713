// Digests of files, to tell whether they have changed. Safe to call from any thread.
#pragma once

#include "base/base.h"

// Of a file's contents, or of every file below a folder. "absent" if there is nothing to read.
const char *fingerprint_path(const char *path);

// Of a file's contents, but of a large one only its size and its two ends. That tells two builds of
// a library apart, and never stands for one in the cache.
const char *fingerprint_briefly(const char *path);

// Of the shared libraries that a program or a library is linked with, each by `of_file`.
const char *fingerprint_linked(const char *path, const char *(*of_file)(const char *path));
