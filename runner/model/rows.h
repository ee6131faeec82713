// What a run says about one case: its result, and its comparison with the other side.
#pragma once

#include "base/fields.h"
#include "device/conditions.h"
#include "model/case_key.h"
#include "stats/stopping.h"

typedef enum { LEVEL_QUICK, LEVEL_FULL, LEVEL_EXHAUSTIVE, LEVEL_COUNT } Level;

typedef enum {
    STATUS_OK,
    STATUS_BUILT,
    STATUS_SKIPPED,
    STATUS_INAPPLICABLE,
    STATUS_BUILD_FAILED,
    STATUS_WRONG,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_COUNT,
} Status;

// In the order in which a reader wants to hear of them.
typedef enum {
    VERDICT_REGRESSED,
    VERDICT_BROKEN,
    VERDICT_MISSING,
    VERDICT_INCOMPARABLE,
    VERDICT_INCONCLUSIVE,
    VERDICT_IMPROVED,
    VERDICT_ADDED,
    VERDICT_REMOVED,
    VERDICT_UNCHANGED,
    VERDICT_COUNT,
} Verdict;

typedef enum { CAUSE_NONE, CAUSE_KERNEL, CAUSE_CONFIG, CAUSE_ENVIRONMENT, CAUSE_OUTPUT } Cause;
typedef enum { METHOD_NONE, METHOD_PAIRED, METHOD_IDENTICAL, METHOD_STORED, METHOD_CODE } Method;

extern const char *const LEVEL_NAMES[],
    *const STATUS_NAMES[], *const VERDICT_NAMES[], *const CAUSE_NAMES[], *const METHOD_NAMES[];

typedef struct {
    CaseKey key;
    Status status;
    Timing time;
    double tflops, gbytes_per_s, efficiency_pct;
    const char *roof;  // "compute" or "memory": the one that binds
    const char *peaks; // "published" or "measured"
    const char *note, *known_failure, *resolved_config;
    Conditions conditions;
    bool is_best;            // of its problem, in `tune`
    const char *test_vector; // its problem as rocMLIR writes it, in `tune`
    const char *yardstick;
    double yardstick_ratio; // its time over this case's
    double registers, spill_bytes, shared_bytes;
    double threshold_pct, resolution_ns;
    Level level;
    const char *buffers;           // the signature of its inputs and outputs
    const char *output_sample;     // see model/output_sample.h
    const char *kernel;            // NULL when what ran cannot be captured
    const char *environment;       // an id in the manifest
    const char *log;               // a path within the run
    const char *accepted, *reason; // in baselines only
    const char *other_cells;       // of columns that this program does not know, as a JSON object
} Result;

// Of a case, or of a problem's old best config with its new best.
typedef struct {
    CaseKey key;
    Verdict verdict;
    Cause cause;
    Method method;
    Timing base;
    double new_ns;
    double change_pct, change_low_pct, change_high_pct, threshold_pct;
    bool at_timer_floor; // the timer's resolution has set the threshold
    bool too_uncertain;  // inconclusive, and a large loss is not ruled out
    double base_efficiency_pct, new_efficiency_pct;
    const char *base_config, *new_config;
    double drift_pct; // the baseline's kernel now, against its stored time
    double base_registers, base_spill_bytes, base_shared_bytes;
    const char *base_kernel, *base_reason, *known_failure, *note;
} Comparison;

// The columns after the case's own values.
extern const Field RESULT_FIELDS[], BASELINE_FIELDS[], COMPARISON_FIELDS[];

Result *result_new(const CaseKey *key);
Comparison *comparison_new(const CaseKey *key);

bool status_is_failure(Status status);
bool result_is_timed(const Result *result);

// Whether it is inconclusive, with an interval that reaches past MOST_UNDECIDED_THRESHOLDS.
bool comparison_reaches_too_far(const Comparison *comparison);

// For a run that ended before its suspects were confirmed.
void comparison_leave_unconfirmed(Comparison *comparison);

// Sets another time, and the rates that follow from it.
void result_retime(Result *result, Timing time);

// Gives the result the time that its comparison came to, which a second timing may have changed.
void result_follow_comparison(Result *result, const Comparison *comparison);

// Of every table's own columns.
const Names *fixed_column_names(void);
// Those of them that no shape, axis or config may take. Columns that came later take no name away.
const Names *reserved_names(void);
