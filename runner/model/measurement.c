#include "model/measurement.h"

const char *const SIDE_NAMES[] = {"base", "new", "yardstick", NULL};
const char *const STAGE_NAMES[] = {"first", "confirm",      "blame",    "ranking",
                                   "best",  "best-confirm", "alone",    "heat",
                                   "final", "winner",       "play-off", NULL};
G_STATIC_ASSERT(G_N_ELEMENTS(STAGE_NAMES) == STAGE_PLAY_OFF + 2);

void measurement_free(Measurement *measurement) {
    g_free(measurement->series);
    g_free(measurement);
}
