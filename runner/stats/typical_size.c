#include "stats/typical_size.h"

#include <math.h>

enum { EXPONENT_BIAS = 1023 };
// The largest value is a mask if no other comes within this many powers of two of it.
enum { MASK_GAP = 10 };
// Of the rest, this share counts as no larger than the next.
static const double CUT_SHARE = 0.1;

static int next_below(const uint64_t *counts, int exponent) {
    do
        exponent--;
    while (exponent > 0 && !counts[exponent]);
    return exponent;
}

double typical_size(const uint64_t counts[EXPONENTS], double mean_size) {
    int top = next_below(counts, EXPONENTS - 1);
    int second = top ? next_below(counts, top) : 0;
    if (!second)
        return mean_size;
    if (top - second > MASK_GAP)
        top = second;
    double nonzero = 0;
    for (int exponent = 1; exponent <= top; exponent++)
        nonzero += (double)counts[exponent];
    int cap = top;
    double above = (double)counts[cap];
    while (above <= ceil(CUT_SHARE * nonzero) && next_below(counts, cap)) {
        cap = next_below(counts, cap);
        above += (double)counts[cap];
    }
    // Each element counts as the next power of two, so ordinary outputs keep their exact mean.
    double mean = 0;
    for (int exponent = top; exponent > 0; exponent = next_below(counts, exponent))
        mean += ldexp((double)counts[exponent] / (nonzero + (double)counts[0]),
                      (exponent < cap ? exponent : cap) - EXPONENT_BIAS + 1);
    return fmin(mean, mean_size);
}
