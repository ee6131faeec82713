// Drift: the baseline's own kernels no longer take their stored times.
//
// That excuses a slow pair, and a slow stored case. But a new kernel can slow all that shares its
// process, so the old kernels are first timed alone, in workers that run no new code.
#pragma once

#include "plan/session.h"

// Call it once the suspects are confirmed. It may change the verdict of any case.
bool examine_drift(Session *session, ProgressListener listener, GError **error);
