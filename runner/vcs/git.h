// What the program asks of git. Nothing here changes the user's checkout, index or references.
#pragma once

#include "base/base.h"

// The commit of the checkout that holds the file, with "-dirty" if tracked files below its folder
// differ. NULL outside a repository.
const char *git_describe_suite(const char *file);
// The same, with "-dirty" for a change anywhere in the checkout.
const char *git_describe_tool(const char *path);
// The top of the checkout that holds the folder.
const char *git_top(const char *folder, GError **error);
const char *git_commit(const char *top, const char *revision, GError **error);
// What a Lua file, given from the top, was called in the commit.
const char *git_path_at(const char *top, const char *commit, const char *path);
// The Lua files of the commit that the checkout has lost or changed, from the top.
GStrv git_lua_files_gone(const char *top, const char *commit);
bool git_tracks(const char *top, const char *path);
// Whether git tracks the file or would add it. It would not if it is ignored, or in a submodule.
bool git_sees(const char *top, const char *path);
// Whether the file is anywhere in the history of the commit.
bool git_once_had(const char *top, const char *commit, const char *path);

// Paths are from the top, and each list ends with NULL.
// The commit's files, links and submodules.
GStrv git_files(const char *top, const char *commit, GError **error);
// Those of them that the checkout has lost.
GStrv git_files_gone(const char *top, const char *commit);
// Those whose names have that ending, and whose text has one of the words.
GStrv git_files_with_words(const char *top, const char *commit, GPtrArray *words,
                           const char *ending);
// A line "R<score> <tab> earlier <tab> present" for each file that has moved since the commit, by
// its contents. `path` is considered even if git does not track it.
GStrv git_renames(const char *top, const char *commit, const char *path, GError **error);
// The same for each time that one file moved in the commits since, the latest first, among lines
// for its other changes.
GStrv git_renames_of(const char *top, const char *commit, const char *path);
// A file's text in the commit; NULL if it has none.
char *git_file_text(const char *top, const char *commit, const char *path);

// "abc1234 Its subject"
const char *git_summary(const char *top, const char *commit);

// The commits that `bad` has and none of `goods` does, the one that halves them best first.
GStrv git_bisection(const char *top, const char *bad, GPtrArray *goods, GError **error);
bool git_is_ancestor(const char *top, const char *older, const char *newer);
// The commits of `newer`'s history, itself included, that descend from `older`.
GStrv git_descendants(const char *top, const char *older, const char *newer, GError **error);
GStrv git_parents(const char *top, const char *commit);
// The latest commit that both have. NULL if their histories are unrelated.
const char *git_merge_base(const char *top, const char *one, const char *other);

// Checks the commit out into `folder`, with those submodules that the user's checkout has.
bool git_export(const char *top, const char *commit, const char *folder, GError **error);
