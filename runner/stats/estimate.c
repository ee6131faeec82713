#include "stats/estimate.h"

#include "stats/student.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static const double TRIMMED_SHARE = 0.2;
static const double SHORTEST_TIME_NS = 0.5;

// A shell sort, because qsort may allocate and the timing loop must not.
void sort_numbers(double *numbers, int count) {
    static const int gaps[] = {1750, 701, 301, 132, 57, 23, 10, 4, 1};
    for (size_t g = 0; g < sizeof gaps / sizeof *gaps; g++) {
        for (int gap = gaps[g], i = gap; i < count; i++) {
            double moved = numbers[i];
            int place = i;
            for (; place >= gap && numbers[place - gap] > moved; place -= gap)
                numbers[place] = numbers[place - gap];
            numbers[place] = moved;
        }
    }
}

Estimate estimate_centre(const double *samples, int count) {
    double sorted[MOST_ROUNDS];
    memcpy(sorted, samples, (size_t)count * sizeof *samples);
    sort_numbers(sorted, count);
    int cut = (int)(TRIMMED_SHARE * count), kept = count - 2 * cut;
    double low = sorted[cut], high = sorted[count - cut - 1], sum = 0, squares = 0;
    for (int i = cut; i < count - cut; i++)
        sum += sorted[i];
    double winsorised_mean = (sum + cut * (low + high)) / count;
    for (int i = 0; i < count; i++) {
        double deviation = fmin(fmax(sorted[i], low), high) - winsorised_mean;
        squares += deviation * deviation;
    }
    return (Estimate){sum / kept, kept > 1 ? sqrt(squares / (kept * (kept - 1.0))) : INFINITY,
                      kept - 1};
}

// Equal readings do not show that there is no error: each was rounded to a tick.
static double rounding_error(const Timer *timer, int count) {
    return timer->tick_ns / sqrt(12.0 * count);
}

Estimate estimate_time(const double *ns, int count, const Timer *timer) {
    Estimate time = estimate_centre(ns, count);
    time.value = fmax(time.value, SHORTEST_TIME_NS);
    time.error = fmax(time.error, rounding_error(timer, count));
    return time;
}

Estimate estimate_change(const double *old_ns, const double *new_ns, int count,
                         const Timer *timer) {
    // Ratios are taken of whole readings, which unlike corrected times never come near zero.
    double offset = timer->overhead_ns + timer->tick_ns, ratios[MOST_ROUNDS];
    for (int i = 0; i < count; i++)
        ratios[i] = log(fmax(new_ns[i] + offset, SHORTEST_TIME_NS) /
                        fmax(old_ns[i] + offset, SHORTEST_TIME_NS));
    Estimate ratio = estimate_centre(ratios, count);
    double old_time = estimate_time(old_ns, count, timer).value, scale = 1 + offset / old_time;
    double error = fmax(ratio.error * exp(ratio.value) * scale,
                        M_SQRT2 * rounding_error(timer, count) / old_time);
    return (Estimate){fmax(expm1(ratio.value) * scale, SHORTEST_TIME_NS / old_time - 1), error,
                      ratio.degrees};
}

double estimate_margin(Estimate estimate, double tail) {
    return estimate.degrees > 0 ? student_quantile(tail, estimate.degrees) * estimate.error
                                : INFINITY;
}

Timing timing_of(Estimate time, int count) {
    double margin = estimate_margin(time, 0.025);
    return (Timing){time.value, fmax(time.value - margin, 0), time.value + margin, count};
}

Timing timing_moved_to(Timing time, double ns) {
    double factor = ns / time.ns;
    return (Timing){ns, time.low_ns * factor, time.high_ns * factor, time.samples};
}

Series *series_new(const double *launches, int launch_count, int tries, double waited_ns) {
    int count = launch_count / tries;
    Series *series = g_malloc(sizeof(Series) + (size_t)(launch_count + count) * sizeof(double));
    double *all = (double *)(series + 1), *bests = all + launch_count;
    memcpy(all, launches, (size_t)launch_count * sizeof(double));
    for (int i = 0; i < count * tries; i++)
        bests[i / tries] = i % tries ? fmin(bests[i / tries], all[i]) : all[i];
    *series = (Series){bests, count, all, launch_count, waited_ns};
    return series;
}

Timer timer_from_readings(const double *readings, int count, double empty_kernel_ns,
                          double floor_ns) {
    double sorted[MOST_ROUNDS];
    memcpy(sorted, readings, (size_t)count * sizeof *readings);
    sort_numbers(sorted, count);
    double typical = estimate_centre(sorted, count).value, tick = INFINITY;
    for (int i = 1; i < count; i++)
        if (sorted[i] - sorted[i - 1] > SHORTEST_TIME_NS)
            tick = fmin(tick, sorted[i] - sorted[i - 1]);
    tick = fmax(fmin(tick, typical), 1);
    return (Timer){typical - fmin(empty_kernel_ns, typical / 2), tick, fmax(tick, floor_ns)};
}

double median_of(double *numbers, int count) {
    sort_numbers(numbers, count);
    return numbers[count / 2] / 2 + numbers[(count - 1) / 2] / 2;
}
