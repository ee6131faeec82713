#include "history/database.h"

#include "base/files.h"
#include "history/sql.h"

#include <sys/stat.h>

enum { APPLICATION_ID = 0x70737770, SCHEMA_VERSION = 1 };

// Points are keyed by run first, so that adding a night only appends, however long the history.
static const char SCHEMA[] =
    "CREATE TABLE runs (id INTEGER PRIMARY KEY, identity TEXT UNIQUE NOT NULL, date TEXT NOT NULL);"
    "CREATE INDEX runs_by_date ON runs (date);"
    "CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT UNIQUE NOT NULL);"
    "CREATE TABLE cases (id INTEGER PRIMARY KEY, suite TEXT, device TEXT, name TEXT, UNIQUE "
    "(suite, device, name));"
    "CREATE TABLE points (run INTEGER, \"case\" INTEGER, status INTEGER, time_ns REAL, ratio REAL, "
    "base_ns REAL, kernel INTEGER,"
    " base_kernel INTEGER, \"commit\" INTEGER, reason INTEGER, regressed INTEGER, PRIMARY KEY "
    "(run, \"case\")) WITHOUT ROWID;";

// A first `add` that fails leaves an empty file.
bool history_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

History *history_open(const char *path, bool for_adding, GError **error) {
    if (!for_adding && !history_exists(path)) {
        fail(error,
             "there is no history %s; perfsweep history add makes it, and --db names another",
             path);
        return NULL;
    }
    if (for_adding && !folder_make(path_folder(path), error))
        return NULL;
    g_autoptr(History) history = sql_open(path, for_adding);
    sql_execute(history, for_adding ? "BEGIN IMMEDIATE" : "BEGIN");
    bool is_ours = sql_first_integer(history, sql_query(history, "PRAGMA application_id", "")) ==
                   APPLICATION_ID;
    bool is_empty =
        !sql_first_integer(history, sql_query(history, "SELECT count(*) FROM sqlite_master", ""));
    gint64 version = sql_first_integer(history, sql_query(history, "PRAGMA user_version", ""));
    if (is_empty && for_adding)
        sql_execute(history,
                    intern_printf("%s PRAGMA application_id = %d; PRAGMA user_version = %d", SCHEMA,
                                  APPLICATION_ID, SCHEMA_VERSION));
    if (sql_succeeded(history, error) && !is_ours && !(is_empty && for_adding))
        fail(error, "%s is not a history of perfsweep's; name another file with --db", path);
    else if (!*error && version > SCHEMA_VERSION)
        fail(error, "%s is from a later perfsweep; upgrade this one", path);
    return *error ? NULL : g_steal_pointer(&history);
}

bool history_commit(History *history, GError **error) {
    sql_execute(history, "COMMIT");
    return sql_succeeded(history, error);
}

static const char *device_of(const Run *run, const Result *result) {
    const Environment *environment = run_environment(run, result->environment);
    return g_strcmp0(environment->timing_mode, "warm") == 0
               ? intern_printf("%s, warm", environment->model)
               : environment->model;
}

static gint64 find_case(History *history, const Run *run, const Result *result) {
    return sql_first_integer(
        history,
        sql_query(history, "SELECT id FROM cases WHERE suite = ? AND device = ? AND name = ?",
                  "ttt", result->key.suite, device_of(run, result), result->key.id));
}

static gint64 number_of_text(History *history, const char *text) {
    gint64 number =
        text ? sql_first_integer(
                   history, sql_query(history, "SELECT id FROM texts WHERE text = ?", "t", text))
             : 0;
    return number || !text
               ? number
               : sql_first_integer(
                     history, sql_query(history, "INSERT INTO texts (text) VALUES (?) RETURNING id",
                                        "t", text));
}

static gint64 number_of_kernel(const char *id) {
    char start[16];
    g_strlcpy(start, id ? id : "", sizeof start);
    return g_ascii_strtoll(start, NULL, 16);
}

static void add_point(History *history, gint64 run_number, const Run *run, const Result *result,
                      const Comparison *comparison) {
    gint64 number = find_case(history, run, result);
    if (!number)
        number = sql_first_integer(
            history,
            sql_query(history,
                      "INSERT INTO cases (suite, device, name) VALUES (?, ?, ?) RETURNING id",
                      "ttt", result->key.suite, device_of(run, result), result->key.id));
    const Comparison none = {0}, *with = comparison ? comparison : &none;
    // Under --across and --against-set the old side is not the same case at an earlier time.
    bool is_against_past =
        run->versus != VERSUS_AXIS && !run_suite(run, result->key.suite)->base_parameters;
    bool is_paired =
        (with->method == METHOD_PAIRED || with->method == METHOD_IDENTICAL) && is_against_past;
    sql_step(
        history,
        sql_query(history, "INSERT INTO points VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  "iiidddiiiii", run_number, number, (gint64)result->status, result->time.ns,
                  is_paired ? 1 + with->change_pct / 100 : NAN, is_paired ? with->base.ns : NAN,
                  number_of_kernel(result->kernel), number_of_kernel(with->base_kernel),
                  number_of_text(history, run_suite(run, result->key.suite)->commit),
                  number_of_text(history, with->base_reason),
                  (gint64)(comparison && with->verdict == VERDICT_REGRESSED && is_against_past)));
}

bool history_add(History *history, const Run *run, const char *identity, bool *is_new,
                 GError **error) {
    gint64 number = sql_first_integer(
        history,
        sql_query(history, "INSERT OR IGNORE INTO runs (identity, date) VALUES (?, ?) RETURNING id",
                  "tt", identity, run->created));
    g_autoptr(GHashTable) comparisons = rows_by_case(run->comparisons);
    *is_new = number != 0;
    FOR_EACH (Result, result, run->results)
        if (number && result->status != STATUS_SKIPPED)
            add_point(history, number, run, result, g_hash_table_lookup(comparisons, result));
    return sql_succeeded(history, error);
}

static const char *text_at(sqlite3_stmt *row, int column) {
    return intern((const char *)sqlite3_column_text(row, column));
}

static double number_at(sqlite3_stmt *row, int column) {
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

static void *key_at(sqlite3_stmt *row, int column) {
    return GINT_TO_POINTER(sqlite3_column_int(row, column));
}

static void timeline_free(void *timeline) {
    g_array_unref(((Timeline *)timeline)->points);
    g_free(timeline);
}

// A file that has grown may have brought an old point again.
static void append_point(Timeline *timeline, const Point *point, bool is_imported) {
    for (guint i = timeline->points->len; is_imported && i-- > 0;) {
        const Point *other = &g_array_index(timeline->points, Point, i);
        if (other->date != point->date)
            break;
        if (other->commit == point->commit && other->ns == point->ns)
            return;
    }
    g_array_append_vals(timeline->points, point, 1);
}

GPtrArray *history_timelines(History *history, GError **error) {
    g_autoptr(GPtrArray) timelines = g_ptr_array_new_with_free_func(timeline_free);
    g_autoptr(GHashTable) cases = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) texts = g_hash_table_new(NULL, NULL);
    for (sqlite3_stmt *row = sql_query(history, "SELECT id, text FROM texts", "");
         sql_step(history, row);)
        g_hash_table_insert(texts, key_at(row, 0), (char *)text_at(row, 1));
    for (sqlite3_stmt *row =
             sql_query(history, "SELECT id, suite, device, name FROM cases ORDER BY 2, 3, 4", "");
         sql_step(history, row);) {
        Timeline timeline = {text_at(row, 1), text_at(row, 2), text_at(row, 3),
                             g_array_new(false, false, sizeof(Point))};
        g_ptr_array_add(timelines, g_memdup2(&timeline, sizeof timeline));
        g_hash_table_insert(cases, key_at(row, 0), timelines->pdata[timelines->len - 1]);
    }
    for (sqlite3_stmt *run = sql_query(history, "SELECT id, date FROM runs ORDER BY date, id", "");
         sql_step(history, run);) {
        const char *date = text_at(run, 1);
        sqlite3_stmt *row =
            sql_query(history,
                      "SELECT \"case\", \"commit\", reason, time_ns, ratio, base_ns, "
                      "kernel, base_kernel, status FROM points WHERE run = ?",
                      "i", sqlite3_column_int64(run, 0));
        while (sql_step(history, row)) {
            Timeline *timeline = g_hash_table_lookup(cases, key_at(row, 0));
            Point point = {date,
                           g_hash_table_lookup(texts, key_at(row, 1)),
                           g_hash_table_lookup(texts, key_at(row, 2)),
                           number_at(row, 3),
                           number_at(row, 4),
                           number_at(row, 5),
                           sqlite3_column_int64(row, 6),
                           sqlite3_column_int64(row, 7),
                           (Status)CLAMP(sqlite3_column_int(row, 8), 0, STATUS_COUNT - 1)};
            if (timeline)
                append_point(timeline, &point, !point.kernel);
        }
    }
    return sql_succeeded(history, error) ? g_steal_pointer(&timelines) : NULL;
}

GHashTable *history_known_regressions(History *history, const Run *run, GError **error) {
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) results = rows_by_case(run->results);
    FOR_EACH (Comparison, comparison, run->comparisons) {
        const Result *result = g_hash_table_lookup(results, comparison);
        if (comparison->verdict != VERDICT_REGRESSED || !result)
            continue;
        sqlite3_stmt *row =
            sql_query(history,
                      "SELECT date, regressed FROM runs CROSS JOIN points ON run = id "
                      "AND \"case\" = ? WHERE date < ? ORDER BY date DESC, id DESC",
                      "it", find_case(history, run, result), run->created);
        while (sql_step(history, row) && sqlite3_column_int(row, 1))
            g_hash_table_insert(known, comparison, (char *)text_at(row, 0));
    }
    return sql_succeeded(history, error) ? g_steal_pointer(&known) : NULL;
}
