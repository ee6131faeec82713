// What can be read from built code with no device.
#pragma once

#include "base/base.h"

// Of what runs: debug information, symbol names and build ids are left out.
const char *code_digest(GBytes *code);

// Whether it is the C or C++ runtime, or OpenMP's, by the name that code asks for it by.
bool is_runtime_library(const char *name);

// False if the code calls into another shared library. Equal code then proves nothing.
bool code_is_self_contained(GBytes *code);
