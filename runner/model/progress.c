#include "model/progress.h"

static GMutex lock;

static void tell(const Progress *progress) {
    if (progress->listener)
        progress->listener(progress);
}

Progress progress_begin(const char *doing, guint total, ProgressListener listener) {
    return (Progress){
        .doing = doing, .total = total, .start_s = seconds_now(), .listener = listener};
}

void progress_set(Progress *progress, guint done, guint total) {
    HOLD(&lock);
    progress->done = done;
    progress->total = total;
    tell(progress);
}

void progress_step(Progress *progress) {
    HOLD(&lock);
    progress->done++;
    progress->step_left_s = 0;
    tell(progress);
}

void progress_within_step(Progress *progress, double left_s) {
    HOLD(&lock);
    progress->step_left_s = left_s;
    tell(progress);
}

void progress_end(Progress *progress) {
    progress->has_ended = true;
    tell(progress);
}

// The steps to come are taken to last as long as those so far, a long one under way included.
double progress_left_s(const Progress *progress) {
    guint known = progress->done + (progress->step_left_s > 0);
    if (!known)
        return NAN;
    double each_s = (seconds_now() - progress->start_s + progress->step_left_s) / known;
    return progress->step_left_s + each_s * fmax((double)progress->total - known, 0);
}
