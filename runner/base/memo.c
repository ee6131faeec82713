#include "base/memo.h"

const char *memo_recall(Memo *memo, const char *key) {
    HOLD(&memo->lock);
    return memo->table ? g_hash_table_lookup(memo->table, key) : NULL;
}

const char *memo_keep(Memo *memo, const char *key, const char *value) {
    HOLD(&memo->lock);
    memo->table = memo->table ? memo->table : g_hash_table_new(NULL, NULL);
    g_hash_table_insert(memo->table, (char *)key, (char *)value);
    return value;
}

void memo_clear(Memo *memo) {
    g_clear_pointer(&memo->table, g_hash_table_unref);
    g_mutex_clear(&memo->lock);
}
