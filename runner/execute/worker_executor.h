// Executes kernels and libraries, on the worker's buffers. worker/worker.c is the other end.
#pragma once

#include "execute/executor.h"

extern const Executor WORKER_EXECUTOR;
