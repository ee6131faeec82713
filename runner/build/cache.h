// Built code by key, shared between runs and between processes. A cache that cannot be read or
// written only costs time, so neither is an error.
#pragma once

#include "base/base.h"

GBytes *cache_fetch(const char *key);
void cache_store(const char *key, GBytes *code);
bool cache_has(const char *key);

// In bytes, from PERFSWEEP_CACHE_SIZE. Only a value that makes no sense fails.
bool cache_limit(gint64 *bytes, GError **error);
// Removes the entries that were used longest ago, after this process has added some bytes.
void cache_trim(gint64 limit, gint64 added);
