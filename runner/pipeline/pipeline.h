// Takes an open session through build, race, measure, judge and confirm.
#pragma once

#include "plan/session.h"

// Completes the session's run, which the caller saves. After an error the journal holds what was
// done.
bool pipeline_run(Session *session, GError **error);
