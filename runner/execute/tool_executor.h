// Executes tools that time themselves. Each sample is a fresh process, in the one timing loop.
#pragma once

#include "execute/executor.h"

extern const Executor TOOL_EXECUTOR;
