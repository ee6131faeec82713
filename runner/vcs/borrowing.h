// Copies what a revision lacks into its tree, and tells which cases are then the new code twice.
//
// With the tree locked, call borrow_suite, load the suite, run its `prepare` step between
// borrowing_before_prepare and borrowing_after_prepare, and call borrow_the_rest. A file that the
// tree has is never replaced, whether it is the revision's or one that `prepare` made.
#pragma once

#include "vcs/needs.h"

// Copies what loading and preparing need, and gives the path of the suite's copy.
const char *borrow_suite(const Needs *needs, OldTree old, GError **error);

// These two find out whether the step reads any of the revision's files. The caller frees the
// array, which is NULL where there is nothing to find out.
GPtrArray *borrowing_before_prepare(const Needs *needs, OldTree old);
bool borrowing_after_prepare(OldTree old, GPtrArray *sources, GError **error);

// Copies what the cases need, and fills `borrowed` in the suite and in its info.
bool borrow_the_rest(const Needs *needs, Suite *suite, GError **error);

// Why a case of the revision has no old code to compare with, and so is `added`, or NULL. `files`
// are the interned absolute paths of all that its build read, that it loads and that it runs.
const char *why_code_is_new(const Suite *old, GPtrArray *files);
