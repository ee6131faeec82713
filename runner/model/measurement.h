// One timing of one kernel: which it was, its samples, and what they come to. The times in a run's
// rows are derived from these, and samples.csv has a row for each.
#pragma once

#include "device/conditions.h"
#include "model/case_key.h"
#include "stats/estimate.h"

// Whose kernel it is. A yardstick is timed beside the two sides, and is compared with neither.
typedef enum { SIDE_OLD, SIDE_NEW, SIDE_COUNT, SIDE_YARDSTICK = SIDE_COUNT } SideName;

// Why it was timed.
typedef enum {
    STAGE_FIRST,
    STAGE_CONFIRM,
    STAGE_BLAME,   // the old kernel alone, after its pair has failed
    STAGE_RANKING, // a problem's fastest configs, together
    STAGE_BEST,    // a problem's old best config against its new best
    STAGE_BEST_CONFIRM,
    STAGE_ALONE, // to examine drift
    // Of `tune`:
    STAGE_HEAT,
    STAGE_FINAL,
    STAGE_WINNER, // alone, with the checks
    STAGE_PLAY_OFF,
} Stage;

// As samples.csv has them.
extern const char *const SIDE_NAMES[], *const STAGE_NAMES[];

typedef struct {
    CaseKey key;
    SideName side;
    Stage stage;
    Series *series; // its own
    Timer timer;
    Conditions conditions;
    Timing time; // with the slow launches, where they count
} Measurement;

void measurement_free(Measurement *measurement);
