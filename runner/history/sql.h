// Statements on a history's file. The first error stops all that follow, so callers check once.
#pragma once

#include "history/database.h"

#include <sqlite3.h>

struct History {
    const char *path;
    sqlite3 *db;
    GHashTable *statements; // by the address of their text
    bool failed;            // once set, nothing more is run
};

History *sql_open(const char *path, bool may_create);
bool sql_succeeded(History *history, GError **error);
// `kinds` has a letter for each parameter: t for interned text, i for gint64, d for double.
sqlite3_stmt *sql_query(History *history, const char *sql, const char *kinds, ...);
// Whether there is another row.
bool sql_step(History *history, sqlite3_stmt *statement);
// Zero if there is no row.
gint64 sql_first_integer(History *history, sqlite3_stmt *statement);
void sql_execute(History *history, const char *sql);
