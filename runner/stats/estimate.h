// Estimates from samples. All are 20% trimmed means, whose standard error comes from the
// winsorised variance: outliers do not move them, and coarse timers hardly do.
#pragma once

#include <stdint.h>

// A round launches each kernel once, or on a cpu a few times.
enum { MOST_ROUNDS = 8192, MOST_TRIES = 3, MOST_TIMED_LAUNCHES = MOST_ROUNDS * MOST_TRIES };

typedef struct {
    double overhead_ns;   // what the timer adds to a reading; samples have it taken off
    double tick_ns;       // the step between two readings
    double resolution_ns; // the smallest difference that is worth a verdict
} Timer;

typedef struct {
    double value, error; // the error is infinite for a single sample
    int degrees;
} Estimate;

// A kernel's time, with its 95% interval.
typedef struct {
    double ns, low_ns, high_ns;
    int64_t samples;
} Timing;

// One kernel's samples from one timing. Two that were timed together pair up by position.
typedef struct {
    const double *ns; // the best launch of each round
    int count;
    const double *launches; // every launch
    int launch_count;
    double waited_ns; // how long an average launch may have waited for a core that was in use
} Series;

// Fractions of the old time: positive is slower.
typedef struct {
    double value, low, high;
} Change;

void sort_numbers(double *numbers, int count);
// Sorts them too. There must be at least one.
double median_of(double *numbers, int count);

// `count` is from 1 to MOST_ROUNDS, here and below.
Estimate estimate_centre(const double *samples, int count);
Estimate estimate_time(const double *ns, int count, const Timer *timer);

// The change from `old_ns` to `new_ns`, whose samples are paired by round.
Estimate estimate_change(const double *old_ns, const double *new_ns, int count, const Timer *timer);

// How far from the estimate the truth lies on one side, with chance `tail`.
double estimate_margin(Estimate estimate, double tail);

Timing timing_of(Estimate time, int count);
// The same interval, in proportion, around another time.
Timing timing_moved_to(Timing time, double ns);

// A copy of the launches, in one block for g_free. Each `tries` of them are a round.
Series *series_new(const double *launches, int launch_count, int tries, double waited_ns);

// Learns a timer from its readings of an empty kernel, which really takes `empty_kernel_ns`.
// Its resolution is its tick, but no less than `floor_ns`.
Timer timer_from_readings(const double *readings, int count, double empty_kernel_ns,
                          double floor_ns);
