// Puts a run's folder, or another tool's file, into a history.
#pragma once

#include "history/database.h"

typedef struct {
    guint added, known; // runs
} Additions;

// A folder that holds no finished, timed run is left out, and a line says why.
bool history_add_path(History *history, const char *path, Additions *additions, GError **error);
