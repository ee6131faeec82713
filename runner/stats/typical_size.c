#include "stats/typical_size.h"

#include <math.h>

enum { EXPONENT_BIAS = 1023 };
// The largest value is a mask if no other comes within this many powers of two of it.
enum { MASK_GAP = 10 };
// Masks that add up make a few values, each above a thousand, and those need only a smaller gap.
enum { MOST_MASKS = 8, LEAST_MASK = EXPONENT_BIAS + 10, LARGE_MASK_GAP = 3 };
// Of the rest, this share counts as no larger than the next.
static const double CUT_SHARE = 0.1;

static int next_below(const uint64_t *counts, int exponent) {
    do
        exponent--;
    while (exponent > 0 && !counts[exponent]);
    return exponent;
}

// The largest exponent that is not a mask's.
static int top_below_masks(const uint64_t *counts, int top) {
    int below = next_below(counts, top), found = top - below > MASK_GAP ? below : top;
    for (int masks = 0; masks < MOST_MASKS && top >= LEAST_MASK && below; masks++) {
        if (top - below > LARGE_MASK_GAP)
            found = below;
        top = below;
        below = next_below(counts, top);
    }
    return found;
}

double typical_size(const uint64_t counts[EXPONENTS], double mean_size) {
    int top = next_below(counts, EXPONENTS - 1);
    if (!top || !next_below(counts, top))
        return mean_size;
    top = top_below_masks(counts, top);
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
