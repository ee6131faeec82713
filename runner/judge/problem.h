// The verdict on a problem as a whole: its old best config against its new best, whatever they are
// called. This is what keeps a loss from passing as one config removed and another added.
#pragma once

#include "model/run.h"

typedef struct {
    CaseKey key;
    GPtrArray *olds, *news; // Result: the timed rows in the run's scope, fastest first
    GPtrArray *cases;       // Comparison
} Problem;

// The key under which a case's problem has its own row.
CaseKey problem_key(const CaseKey *of_case);

// `old_rows` may be NULL. Only those that `cases` has a comparison for take part.
Problem *problem_new(GPtrArray *old_rows, GPtrArray *new_rows, GPtrArray *cases);
void problem_free(Problem *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Problem, problem_free)

// How many of the leading rows are close enough to the first to be the true best.
guint problem_contenders(GPtrArray *rows);

// Whether the cases' own verdicts settle it: a side has no time, or no contender has changed.
bool problem_follows_cases(const Problem *problem);

// A comparison that names both configs. When they differ the caller goes on to judge the two.
Comparison *problem_comparison(const Problem *problem, const Result *old_best,
                               const Result *new_best);

// Whether it compares two different configs, and so says something that no case's row does.
bool problem_is_own_comparison(const Comparison *comparison);

// Takes the verdict from the cases wherever it follows from them. Call it once they are final.
void problem_conclude(Comparison *comparison, GPtrArray *cases);

// The row of that config, or NULL.
void *row_of_config(GPtrArray *rows, const char *config);
// The same in a table by case.
void *row_of_problem(GHashTable *rows, const CaseKey *problem, const char *config);

// For a config that the old side lacks: how its output sample differs from those of its problem's
// old configs, which may be NULL. NULL if one agrees, which is then `*agreeing`, or none can say.
const char *difference_from_old_configs(GPtrArray *olds, const Result *result,
                                        const Result **agreeing);
