// Finds a suite of the working tree in a revision's tree, where its file may have another name.
#pragma once

#include "suite/suite.h"

// False if the revision surely lacks the suite, which spares checking it out to look.
bool may_have_counterpart(const char *top, const char *commit, const char *file);

// `inputs` names the tree. Gives NULL and no error if the suite is new.
Suite *load_counterpart(const char *file, const char *commit, const DeviceFacts *device,
                        SuiteInputs inputs, GError **error);
