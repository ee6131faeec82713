// What a sweep is compared with: its baseline, a revision of its suite, or another value of an
// axis.
#pragma once

#include "plan/session.h"

// The sweep has its suite, from `file`, and its plan.
bool take_other_side(Session *session, Sweep *sweep, const char *file, GError **error);
