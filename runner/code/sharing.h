// Whether a cpu's code may run in the worker, beside other kernels.
//
// It may if it only computes. Code that calls anything else, even malloc, can leave state behind
// that changes another kernel's time or result, and gets a process of its own.
#pragma once

#include "base/base.h"

bool code_can_share_a_process(GBytes *code);
