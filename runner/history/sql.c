#include "history/sql.h"

#include "base/files.h"

enum { BUSY_MS = 600000 };

bool sql_succeeded(History *history, GError **error) {
    return !history->failed ||
           fail(error, "the history %s: %s", history->path, sqlite3_errmsg(history->db));
}

bool sql_step(History *history, sqlite3_stmt *statement) {
    int outcome = history->failed ? SQLITE_DONE : sqlite3_step(statement);
    history->failed |= outcome != SQLITE_ROW && outcome != SQLITE_DONE;
    return outcome == SQLITE_ROW;
}

sqlite3_stmt *sql_query(History *history, const char *sql, const char *kinds, ...) {
    sqlite3_stmt *statement = g_hash_table_lookup(history->statements, sql);
    if (history->failed ||
        (history->failed =
             !statement && sqlite3_prepare_v2(history->db, sql, -1, &statement, NULL) != SQLITE_OK))
        return NULL;
    if (!g_hash_table_contains(history->statements, sql))
        g_hash_table_insert(history->statements, (char *)sql, statement);
    sqlite3_reset(statement);
    va_list values;
    va_start(values, kinds);
    for (int i = 0; kinds[i]; i++) {
        int outcome =
            kinds[i] == 't' ? sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1,
                                                SQLITE_STATIC)
            : kinds[i] == 'i' ? sqlite3_bind_int64(statement, i + 1, va_arg(values, gint64))
                              : sqlite3_bind_double(statement, i + 1, va_arg(values, double));
        history->failed |= outcome != SQLITE_OK;
    }
    va_end(values);
    return statement;
}

gint64 sql_first_integer(History *history, sqlite3_stmt *statement) {
    gint64 integer = sql_step(history, statement) ? sqlite3_column_int64(statement, 0) : 0;
    if (!history->failed)
        history->failed = sqlite3_reset(statement) != SQLITE_OK;
    return integer;
}

void sql_execute(History *history, const char *sql) {
    history->failed =
        history->failed || sqlite3_exec(history->db, sql, NULL, NULL, NULL) != SQLITE_OK;
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

History *sql_open(const char *path, bool may_create) {
    History *history =
        g_memdup2(&(History){path, NULL, g_hash_table_new_full(NULL, NULL, NULL, finalize), false},
                  sizeof(History));
    // Even a reader may write, to roll back what a killed writer left.
    history->failed = sqlite3_open_v2(path_absolute(path), &history->db,
                                      SQLITE_OPEN_READWRITE | (may_create ? SQLITE_OPEN_CREATE : 0),
                                      NULL) != SQLITE_OK ||
                      sqlite3_busy_timeout(history->db, BUSY_MS) != SQLITE_OK;
    return history;
}

void history_close(History *history) {
    g_hash_table_unref(history->statements);
    sqlite3_close(history->db);
    g_free(history);
}
