// A loaded suite, and the walk over its cases.
#pragma once

#include "base/checkout.h"
#include "base/files.h"
#include "base/lock.h"
#include "model/device_facts.h"
#include "model/filter.h"
#include "model/hook.h"
#include "model/run.h"

// What a revision took from the working tree. The sets hold interned paths in its tree, with their
// links resolved, and are NULL if it borrowed nothing.
typedef struct {
    GHashTable *files;        // with what `prepare` made from them alone
    GHashTable *replacements; // why, for each that seems to replace code of the revision
    const char *built_in;     // the same, for one that `prepare` may have built into any case
    bool reaches_revision;    // a script of the suite may use the revision's code
} Borrowed;

// What is known of a suite's `prepare` step.
typedef struct {
    double start_s, end_s; // by the clock of files; zero unless it ran in this run
    // Of a revision's step, which is watched. Its tree keeps the texts, which are interned.
    bool was_all_seen;
    const char *shared_outputs; // what it wrote outside its tree, with a newline around each
} Preparation;

typedef struct {
    SuiteInfo info;
    const char *cache;    // "cold", "warm" or NULL
    const char *tool;     // the first file of its toolchain, or NULL
    json_object *prepare; // a list of commands
    struct lua_State *lua;
    OldTree old_tree;
    GStrv environment;     // as old_tree_environment gives it
    FileLock *tree_in_use; // keeps the cached tree that it came from
    Borrowed borrowed;
    Preparation preparation;
} Suite;

// What a suite has named so far, as sets of interned texts. Paths start at the suite's folder.
typedef struct {
    GHashTable *paths;
    GHashTable *words; // of its commands and flags, which may hold paths
} Survey;

// What the command line tells a suite.
typedef struct {
    const char *const *parameters; // NAME=VALUE
    const char *shapes;            // a file of problems, in place of its own
    OldTree old_tree;              // for a revision
    bool is_borrowed; // written for the working tree, so its absolute paths are led too
    Survey *survey;   // to fill; files that `prepare` has yet to make are then no mistake
} SuiteInputs;

Suite *suite_load(const char *file, const DeviceFacts *device, SuiteInputs inputs, GError **error);
void suite_free(Suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

// The parameters that it has read so far.
const Names *suite_parameter_names(Suite *suite);

// The hook that a case's description names by number; none for zero.
Hook suite_hook(Suite *suite, gint64 number);

// What it is given lasts only for the call.
typedef struct {
    const Values *values;
    const char *id;
    const char *skip;
    json_object *description; // from lua/perfsweep/kernel/kernel.lua
} WalkedCase;

typedef struct {
    Level level;
    const Filter *filter;
    GHashTable *problems; // if given, only these interned problem ids
    bool with_kernels;
    void (*visit)(const WalkedCase *walked, void *context);
    void *context;
} Walk;

// Visits the cases problem by problem. A problem that is listed twice is visited once.
bool suite_walk(Suite *suite, const Walk *walk, GError **error);

// What the hardware table says of a device: the members of hardware.traits in Lua.
json_object *device_traits(const DeviceFacts *device, GError **error);
