// --shard I/N. Every shard works out the whole split for itself, from the plan alone, so they
// agree.
#pragma once

#include "plan/session.h"

bool parse_shard(const char *option, gint64 *shard, gint64 *count, GError **error);

// Drops the other shards' problems from the session's sweeps, and marks the run with what it is a
// part of.
void keep_own_shard(Session *session);

// Once the shard's builds are done: what they read, for `merge` to hold against the others.
void note_shard_sources(const Session *session);
