// Remembers a text for a text, both interned. Safe to use from any thread. Start it as zeros.
#pragma once

#include "base/base.h"

typedef struct {
    GMutex lock;
    GHashTable *table;
} Memo;

// NULL if there is none.
const char *memo_recall(Memo *memo, const char *key);
// Gives the value back.
const char *memo_keep(Memo *memo, const char *key, const char *value);
void memo_clear(Memo *memo);
