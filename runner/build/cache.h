// Built code by key, shared between runs and between processes. A cache that cannot be read or
// written only costs time, so neither is an error.
#pragma once

#include "base/memo.h"

// The cache as one run sees it: each list of files is held against the disk once. Start it as
// zeros.
typedef struct {
    Memo files; // by list and folder; see cache_find
    gssize stored_bytes;
} Cache;

// `key` is of all but the files that the build reads, and `folder` is where it runs. Gives the code
// of an earlier build whose files are all as they were, and sets `*files` to those that it read.
GBytes *cache_find(Cache *cache, const char *key, const char *folder, const char **files);
// `list` is from reads_list.
void cache_add(Cache *cache, const char *key, const char *list, GBytes *code);

// In bytes, from PERFSWEEP_CACHE_SIZE. Only a value that makes no sense fails.
bool cache_limit(gint64 *bytes, GError **error);
// Also removes the entries that were used longest ago, if it has added some.
void cache_close(Cache *cache, gint64 limit);
