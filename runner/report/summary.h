// What a run comes to, in words. The terminal, the page, the Markdown and JUnit all say this.
#pragma once

#include "judge/gate.h"

// A case or a problem that needs a look, other than for its time.
typedef struct {
    CaseKey key;
    const char *label, *note, *log;
} Trouble;

typedef struct {
    const Run *run;
    Gate gate;
    const char *headline;
    GPtrArray *notes;                      // sentences
    GPtrArray *regressions, *improvements; // Comparison, the largest change first
    GPtrArray *troubles;                   // Trouble, the gravest first
    GPtrArray *yardsticks;                 // Result: the best of each problem that has a yardstick
    GPtrArray *rebuilt;  // Comparison: of two builds, the other cases whose code differs
    GHashTable *known;   // as history_known_regressions gives it; NULL with no history
    GHashTable *results; // by case
} Summary;

Summary *summary_new(const Run *run);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

// The parts of summary_new that word it, once its rows are collected.
const char *summary_headline(const Summary *summary);
void summary_add_notes(Summary *summary);
