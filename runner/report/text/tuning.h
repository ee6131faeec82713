// What `tune` leaves beside its run: tuning.csv, quick.csv and, for rocMLIR's problems, tuning.tsv.
#pragma once

#include "model/run.h"

// Also prints the winners, and the size of the quick list.
bool write_tuning(const Run *run, GError **error);
