// Why a case changed: its samples, its config's fields, its resources and its code, before and
// after.
#pragma once

#include "report/page/figures.h"

typedef struct Details Details;

// For a run that has yet to confirm its suspects: starts the disassembly that its page will need.
void details_look_ahead(const Run *run);
// Takes the largest changes, starts their disassembly, and adds their figures to `gnuplot`.
Details *details_new(const Summary *summary, Gnuplot *gnuplot);
void details_free(Details *details);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Details, details_free)

bool details_has(const Details *details, const Comparison *comparison);
// `figures` is markup for each of gnuplot's figures, or NULL.
void details_add(Details *details, GString *page, GPtrArray *figures);

// What a link to the case's row, or with "why" to its details, has after the #.
const char *case_anchor(const char *kind, const CaseKey *key);
