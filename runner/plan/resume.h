// --resume: whether the work in a folder still describes the run that is asked for.
#pragma once

#include "plan/session.h"

// Fails unless the settings would run just what that finished run did.
bool check_finished_run_holds(Settings settings, const Run *finished, GError **error);

// Fails if a case in the journal would now be built into another kernel.
bool check_kernels_unchanged(const Session *session, GError **error);
