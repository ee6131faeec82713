// What can be read from built code with no device.
#pragma once

#include "base/base.h"

// Of what runs: debug information, symbol names and build ids are left out.
const char *code_digest(GBytes *code);

// False if the code calls into a shared library other than the system's. That library is not
// captured with the code, so equal code proves nothing and old code is not old when it is replayed.
bool code_is_self_contained(GBytes *code);
