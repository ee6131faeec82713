// Measures a device's rates of arithmetic and its bandwidth, for a roofline.
#pragma once

#include "worker/stopwatch.h"

// `code_path` is kernels/peaks.c, built. Adds "flops" and "bandwidth" to the reply.
bool measure_peaks(Stopwatch *stopwatch, const char *code_path, json_object *reply, GError **error);
