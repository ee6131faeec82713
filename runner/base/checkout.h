// Keeps the old side of --against away from the working tree. A compiler or a header from there
// would make both sides new, and its change would pass.
//
// Git's own folders, perfsweep's cache and virtual environments are not part of the working tree.
#pragma once

#include "base/base.h"

typedef struct {
    const char *checkout; // the top of the user's, with its links resolved; NULL for the new side
    const char *tree;     // the top of the revision's
    // For a suite outside the checkout: the top of its own checkout, or else its folder. The old
    // side has a copy of what it needs from there, so this counts as working tree too.
    const char *suite_home;
} OldTree;

// Whether an absolute path is one that the old side must have its own of, going by its text.
bool is_in_working_tree(OldTree old, const char *path);

// The tree of a revision that borrows a suite lies in a mirror of the file system, so that relative
// paths between the suite and the checkout hold. This is the place of any absolute path there.
const char *old_tree_mirror(OldTree old, const char *path);

// Where an absolute path of the working tree is in the revision's. Any other path stays as it is.
const char *old_tree_path(OldTree old, const char *path);
// The same for each path within a text, such as "cc -I/checkout/sdk". Interned.
const char *old_tree_text(OldTree old, const char *text);

// A file of ours that lasts as long as the revision's tree, and that git does not see there.
const char *old_tree_own_file(const char *tree, const char *name);
// Writes what the variables below need in the tree.
bool old_tree_equip(const char *tree, GError **error);

// NAME=VALUE for each variable that leads into the working tree, made to lead into the revision's,
// and for those that do the same to Python's editable installs.
GStrv old_tree_environment(OldTree old);

// The error of a run in which one side has used the other's files. Going on would not mend it.
#define MIXED_SIDES_ERROR g_quark_from_static_string("perfsweep-mixed-sides")
#define fail_mixed(error, ...) (g_set_error(error, MIXED_SIDES_ERROR, 0, __VA_ARGS__), false)

// Fails if the old side has used a file of the working tree, or one from elsewhere in place of one
// that a search path finds there.
bool old_tree_check_file(OldTree old, const char *path, GError **error);
// The same as words to follow "uses", interned; NULL if the old side may use the file.
const char *old_tree_misuse(OldTree old, const char *path);
