// --across AXIS=A:B: the cases with A become the other side of those with B.
#pragma once

#include "plan/sweep.h"

typedef struct {
    const char *name, *from, *to;
} Across;

// Splits the sweep's plan. The cases with A are renamed to their partners, and other values
// dropped.
bool across_split(Sweep *sweep, const char *option, Across *across, GError **error);

// The key with the axis set to `value`.
CaseKey across_key(const Sweep *sweep, const Across *across, const CaseKey *key, const char *value);
