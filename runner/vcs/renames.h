// What a file of the working tree was in a revision that lacks its name. To borrow a file that has
// only moved would compare the new code with itself.
//
// Paths are absolute, and one outside the checkout has no history.
#pragma once

#include "base/base.h"

typedef struct Renames Renames;

Renames *renames_new(const char *top, const char *commit);
void renames_free(Renames *renames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Renames, renames_free)

// Its name in the revision, from the top. NULL if git sees none.
const char *renames_earlier_name(Renames *renames, const char *path, GError **error);

// Git sees no rename in a file that was rewritten as it moved. This is whether a file that has gone
// had the same name in another folder, or one of the kernel `entries` has moved into this one.
bool renames_may_hide(Renames *renames, const char *path, const char *text, GPtrArray *entries);
