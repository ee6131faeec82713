// The verdict on one case. Each function fills in a Comparison, and does nothing else.
#pragma once

#include "model/run.h"
#include "stats/stopping.h"

// One side of a comparison. The result is NULL for a case that the side does not have.
typedef struct {
    const Result *result;
    const Environment *environment;
} SideRow;

SideRow side_row(const Run *run, const Result *result);

// NULL if both sides are ok and their times can be compared.
const char *why_incomparable(SideRow old, SideRow fresh);
bool same_kernel(SideRow old, SideRow fresh);

// The best way to compare them: METHOD_IDENTICAL or METHOD_PAIRED. METHOD_NONE if the old side is
// not ok, or they are incomparable. A pair whose old kernel cannot run falls back to METHOD_STORED.
Method best_method(SideRow old, SideRow fresh);

// How the new result's output differs from the old one's, by their samples. NULL if it does not, or
// if they cannot say. `old` may be NULL.
const char *output_difference(const Result *old, const Result *fresh);

// A problem's best config as a side of the problem's comparison, whose cause is then the config.
Result as_best_config(const Result *result);

// Starts a comparison. Returns true if that settles it: a side is not ok, or they are incomparable.
bool judge_by_status(Comparison *comparison, SideRow old, SideRow fresh);

// For a case that the new side drops or skips. `problem_lives` is whether any config of its problem
// is left, and `intended` whether a diff shows the removal.
void judge_absent(Comparison *comparison, const Result *old, const char *skip, bool problem_lives,
                  bool intended);

// For a case whose output is no longer the old one. Its times stay, and are not judged.
void judge_other_output(Comparison *comparison, const char *difference);

// Of two kernels that were only built. More spilling is a regression.
void judge_code(Comparison *comparison, SideRow old, SideRow fresh);
void judge_identical(Comparison *comparison, const Result *fresh);
void judge_paired(Comparison *comparison, Timing old_now, const Result *fresh,
                  const Finding *finding);
// From times that were taken in different processes, which may differ by `noise_pct` for no reason.
void judge_stored(Comparison *comparison, const Result *old, Timing fresh, double noise_pct);

// Whether the verdict must be confirmed in a fresh worker before it counts.
bool is_suspect(const Comparison *comparison);
// Whether it is unchanged or improved, or at least no slower than can be told.
bool shows_no_loss(const Comparison *comparison);
// What a suspect comes to, with a copy of it that was timed and judged again.
Comparison judge_again(const Comparison *first, const Comparison *again);

// Whether a time from another process is beyond the comparison's threshold and the noise.
bool is_clearly_slower(const Comparison *like, const Result *before, Timing after,
                       double noise_pct);
// For a pair whose kernels disturb each other, from their times alone.
void judge_apart(Comparison *comparison, const Result *old_alone, Timing new_alone,
                 double noise_pct);
// Judges a stored comparison anew, on a device whose other kernels have drifted. `software` is as
// software_change gives it.
void allow_for_drift(Comparison *comparison, double drift_pct, const char *software,
                     double noise_pct);

// Records how far the old kernel has moved from its stored time, if this is the same device.
void note_drift(Comparison *comparison, SideRow old, const Environment *now, double old_now_ns);
// NULL unless the driver or the runtime differs on the same device; else which, and how.
const char *software_change(const Environment *before, const Environment *now);
// Blames the software if both the old kernel and the new are now slower than the stored time.
// Returns whether it did.
bool judge_environment(Comparison *comparison, SideRow old, const Environment *now, Timing old_now,
                       double noise_pct);
