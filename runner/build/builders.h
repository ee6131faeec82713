// The builder processes of a pool, and the running of one build's jobs in them. Safe to use from
// any thread.
#pragma once

#include "base/child.h"
#include "build/pool.h"

typedef struct Builders Builders;

// It takes over `first`, a builder that is running already.
Builders *builders_new(Child *first, double timeout_s);
void builders_free(Builders *builders);

// Runs the jobs in order. A failure sets the build's status and log. With `reads`, they are watched
// and it gets the log of build/watch.h.
bool builders_run(Builders *builders, json_object *jobs, GString *reads, Build *build,
                  GError **error);

// Being watched breaks a few programs, such as those that gain rights or check for leaks. So the
// failure of one is in doubt until it has succeeded while watched.
bool builders_doubt_watching(Builders *builders, json_object *jobs);
