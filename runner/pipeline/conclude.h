// Derives a run's final rows and manifest from its sweeps, once nothing more will be timed.
#pragma once

#include "plan/session.h"

void conclude_run(Session *session);
