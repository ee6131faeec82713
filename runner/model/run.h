// A run or a baseline in memory: the manifest and the rows.
#pragma once

#include "model/rows.h"

// Where and how times were taken.
typedef struct {
    const char *id;
    const char *kind; // hip, cuda or cpu
    const char *model, *arch;
    const char *unit; // tells one physical device from another of its model
    const char *driver, *runtime, *compiler;
    const char *timing_mode;
    gint64 compute_units;
} Environment;

typedef struct {
    const char *name, *file, *commit, *toolchain_commit;
    const Names *problem_names, *config_names;
    const char *was;       // the values that older cases had, as a case id
    const char *base;      // what it was compared with; NULL if there was nothing
    const char *base_date; // when the oldest row of the baseline was accepted
    // Each side's library or toolchain, with its version; NULL where that is not known.
    const char *software, *base_software;
    const char *parameters,
        *base_parameters; // each side's values of those that --against-set names
    const char *borrowed; // the files that a revision took from the working tree, with ", " between
    bool on_both_sides;   // the old side was built from a suite too, and is no baseline
    bool first_baseline;  // the run became the suite's first baseline
} SuiteInfo;

typedef enum { JOB_TIME, JOB_CHECK, JOB_BUILD, JOB_BASELINE } RunJob;
typedef enum {
    VERSUS_NOTHING,
    VERSUS_BASELINE,
    VERSUS_REVISION,
    VERSUS_AXIS,
    VERSUS_SAVED,
    VERSUS_PARAMETERS
} Versus;

// Of the files on disk. Raise it when an older program would misread them, and keep reading the
// older formats.
enum { FORMAT_VERSION = 3 };

typedef struct {
    const char *folder;
    gint64 format; // that it was read in
    RunJob job;
    Versus versus;
    const char *created, *command, *filter, *shapes;
    const char *baselines; // as --baselines gave it
    const char *imported;  // the tool whose file it was read from
    Level level;
    bool complete;
    bool accepted; // by --accept
    bool tunes;
    double share_pct; // of the best speed, which the quick list of `tune` keeps
    gint64 planned_cases;
    gint64 shard, shard_count;
    const char *made_of;     // a digest of its plans and of the code that they ran
    const char *whole;       // a digest of what all the shards are parts of
    const char *sources;     // of a shard: a line "DIGEST NAME" for each file that its builds read
    const char *lost_shards; // of a merged run, with commas between
    double timing_s;         // spent in the timing loop
    double timer_overhead_ns, timer_resolution_ns;
    double total_s, startup_s; // the run's wall time, and how much of it went on starting workers

    GPtrArray *suites;       // SuiteInfo
    GPtrArray *environments; // Environment
    GPtrArray *results;      // Result
    GPtrArray *comparisons;  // Comparison, of cases
    GPtrArray *problems;     // Comparison, of problems
} Run;

extern const Field ENVIRONMENT_FIELDS[], SUITE_FIELDS[], RUN_FIELDS[];

Run *run_new(const char *folder);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

SuiteInfo *run_suite(const Run *run, const char *name);
// Adds a copy, or merges its names into the suite of that name.
SuiteInfo *run_add_suite(Run *run, const SuiteInfo *suite);
// Every shape, axis and config name of every suite.
const Names *run_value_names(const Run *run);

const Environment *run_environment(const Run *run, const char *id);
// It stands for the device's model. NULL if there is none.
const Environment *run_first_environment(const Run *run);
// Adds a copy unless an equal one is there, and returns its id.
const char *run_add_environment(Run *run, const Environment *environment);

// A table from CaseKey to row, for results or comparisons.
GHashTable *rows_by_case(GPtrArray *rows);
// A table from CaseKey to the GPtrArray of that problem's rows.
GHashTable *rows_by_problem(GPtrArray *rows);

// The same groups as an array, in the order of their first rows.
GPtrArray *rows_in_problems(GPtrArray *rows);

// One row for each problem that either list has, in their order.
GPtrArray *first_row_of_each_problem(GPtrArray *rows, GPtrArray *more_rows);

// Adds copies of all that `other` holds.
void run_absorb(Run *run, const Run *other);

// The suite's configs, and those that it had and no longer names at all.
const Names *suite_config_names_since(const SuiteInfo *old, const SuiteInfo *suite);
// An older case's key with the values that the suite says it had.
CaseKey suite_adopt_key(const SuiteInfo *suite, const Names *config_names, const CaseKey *old);
// Gives old rows of `suite` the identities that they have in it now.
void run_adopt_names(Run *old, const SuiteInfo *suite);

// A suite's name becomes a folder's, so it is letters, digits and `_.-`, and starts with no dot.
bool suite_name_is_valid(const char *name);

// When the run was made, or when a baseline's oldest row was accepted.
const char *run_oldest_date(const Run *run);
