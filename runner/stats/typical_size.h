// The size of an ordinary element of an output, which a default tolerance is a share of.
#pragma once

#include <stdint.h>

// Of a double. The first holds the zeros, and the last what is not finite.
enum { EXPONENTS = 2048 };

// The mean size of the finite elements, unless a few huge ones or a mask such as -1e30 make that
// mean. `counts` says how many elements have each exponent.
double typical_size(const uint64_t counts[EXPONENTS], double mean_size);
