// The registers and memory that each function of a GPU code object needs.
#pragma once

#include "base/base.h"

typedef struct {
    double registers;    // vector registers of one thread
    double spill_bytes;  // scratch memory of one thread: spills, and arrays that left the registers
    double shared_bytes; // static only
} Resources;

// A table from interned function name to Resources. Empty for a cpu's code.
GHashTable *resources_read(GBytes *code);
