// journal.jsonl: each finished piece of work, appended as it comes. A run that is cut short loses
// nothing that is in it. Safe to use from any thread.
#pragma once

#include "model/run.h"

// What was done.
typedef enum {
    WORK_OLD_CASE, // checked, and timed if it has no partner
    WORK_CASE,
    WORK_PROBLEM,
    WORK_CASE_CONFIRMED,
    WORK_PROBLEM_CONFIRMED,
    WORK_DRIFT,
    // Of `tune`:
    WORK_OLD_CONFIG_CHECKED,
    WORK_CONFIG_CHECKED,
    WORK_OLD_CONFIG_RACED,
    WORK_CONFIG_RACED,
    WORK_OLD_WINNER,
    WORK_WINNER,
    WORK_COUNT,
} Work;

typedef struct {
    CaseKey key;
    Work work;
    const char *code; // a digest of all that the case ran
    const Result *result;
    const Comparison *comparison;
    const char *software; // the library or the toolchain that the case ran, or NULL
    const char *files; // a line for each that its side had not used before; NULL if none was noted
} Entry;

typedef struct Journal Journal;

// Starts a journal in the folder, or takes up the one that is there. `plan` says what the run is
// of, and must be the same then.
Journal *journal_open(const char *folder, const char *plan, GError **error);
void journal_close(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_close)

// Of the entries that were there when it was opened; NULL if there is none.
const Entry *journal_recall(const Journal *journal, Work work, const CaseKey *key);
GPtrArray *journal_entries(const Journal *journal);

// Also moves `samples`, which are rows of CSV, into samples.csv. They count only with their entry.
bool journal_record(Journal *journal, const Entry *entry, GString *samples, GError **error);

// Fills an unfinished run with the cases that its journal holds. Suspects are not yet confirmed,
// and come as inconclusive.
bool journal_read_into(Run *run, GError **error);

// How many cases the journal in the folder has checked or timed.
guint journal_case_count(const char *folder);
bool journal_has_entries(const char *folder);

void journal_remove(const char *folder);
