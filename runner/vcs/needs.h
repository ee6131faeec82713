// Finds what a suite of the working tree needs in a revision that lacks it: the source files that
// it names, and those that they name in turn. Build outputs are never among them.
//
// needs_find reads the files once, so what is borrowed is what needs_digest speaks of.
#pragma once

#include "model/settings.h"
#include "suite/suite.h"

// One of `text`, `link_target` and `earlier_name` is set.
typedef struct {
    const char *path; // in the working tree
    const char *name; // from the top of the checkout, or of the suite's home
    char *text;
    bool is_executable;
    const char *link_target;  // an absolute path, as the new side sees it
    const char *earlier_name; // of the revision's own file, which serves in its place
    const char *replacement;  // a sentence, if it seems to take the place of the revision's code
    bool is_early;            // loading the suite or its `prepare` step needs it
    bool is_for_prepare;      // that step names it
} Need;

typedef struct {
    GPtrArray *list;        // Need; the first is the suite's file
    const char *suite_home; // as in OldTree
    const char *prepare;    // its commands, as JSON
    bool names_revision;    // a command or a script names a file that the revision has
    const char *built_in;   // the `replacement` of a file of the product that `prepare` builds
} Needs;

// Fails if the suite does not load, or if a script of it would use the working tree.
Needs *needs_find(const char *file, const char *top, const char *commit, const DeviceFacts *device,
                  const Settings *settings, GError **error);
void needs_free(Needs *needs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Needs, needs_free)

// Changes with all that could change the prepared tree. An edit of the suite's shapes does not.
const char *needs_digest(const Needs *needs);
