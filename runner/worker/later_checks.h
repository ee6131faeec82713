// The checks that follow a timing. They run on the very instances that were timed, with all the
// state that those have gathered.
#pragma once

#include "stats/stopping.h"
#include "worker/check.h"
#include "worker/group.h"

// `checks` has one for each kernel of the group.
bool check_after_timing(Checker *checker, Guards *guards, const Group *group, const Check *checks,
                        const StopRule *rule, double timing_s, GError **error);
