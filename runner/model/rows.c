#include "model/rows.h"

const char *const LEVEL_NAMES[] = {"quick", "full", "exhaustive", NULL};
const char *const STATUS_NAMES[] = {
    "ok", "built", "skipped", "inapplicable", "build-failed", "wrong", "crashed", "timeout", NULL};
const char *const VERDICT_NAMES[] = {"regressed",    "broken",   "missing", "incomparable",
                                     "inconclusive", "improved", "added",   "removed",
                                     "unchanged",    NULL};
const char *const CAUSE_NAMES[] = {"", "kernel", "config", "environment", "output", NULL};
const char *const METHOD_NAMES[] = {"", "paired", "identical", "stored", "code", NULL};

// clang-format off
#define SHARED_RESULT_FIELDS                                \
    CHOICE(Result, status, STATUS_NAMES),                   \
    FIELD_AS("time_ns", Result, time.ns, NUMBER),           \
    FIELD_AS("time_low_ns", Result, time.low_ns, NUMBER),   \
    FIELD_AS("time_high_ns", Result, time.high_ns, NUMBER), \
    FIELD_AS("samples", Result, time.samples, INTEGER),     \
    FIELD(Result, tflops, NUMBER),                          \
    FIELD(Result, gbytes_per_s, NUMBER),                    \
    FIELD(Result, efficiency_pct, NUMBER),                  \
    FIELD(Result, roof, TEXT),                              \
    FIELD(Result, peaks, TEXT),                             \
    FIELD(Result, note, TEXT),                              \
    FIELD(Result, known_failure, TEXT),                     \
    FIELD(Result, resolved_config, TEXT),                   \
    FIELD(Result, registers, NUMBER),                       \
    FIELD(Result, spill_bytes, NUMBER),                     \
    FIELD(Result, shared_bytes, NUMBER),                    \
    FIELD(Result, threshold_pct, NUMBER),                   \
    FIELD(Result, resolution_ns, NUMBER),                   \
    CHOICE(Result, level, LEVEL_NAMES),                     \
    FIELD(Result, buffers, TEXT),                           \
    FIELD_AS("kernel_id", Result, kernel, TEXT),            \
    FIELD(Result, environment, TEXT),                       \
    FIELD_SINCE(2, Result, output_sample, TEXT)
// clang-format on

const Field RESULT_FIELDS[] = {SHARED_RESULT_FIELDS,
                               CHOICE(Result, conditions, CONDITION_NAMES),
                               FIELD(Result, yardstick, TEXT),
                               FIELD(Result, yardstick_ratio, NUMBER),
                               FIELD_AS("log_file", Result, log, TEXT),
                               FIELD(Result, is_best, FLAG),
                               FIELD(Result, test_vector, TEXT),
                               {0}};

const Field BASELINE_FIELDS[] = {
    SHARED_RESULT_FIELDS,
    FIELD(Result, accepted, TEXT),
    FIELD(Result, reason, TEXT),
    {0},
};

const Field COMPARISON_FIELDS[] = {
    CHOICE(Comparison, verdict, VERDICT_NAMES),
    CHOICE(Comparison, cause, CAUSE_NAMES),
    CHOICE(Comparison, method, METHOD_NAMES),
    FIELD_AS("base_ns", Comparison, base.ns, NUMBER),
    FIELD(Comparison, new_ns, NUMBER),
    FIELD(Comparison, change_pct, NUMBER),
    FIELD(Comparison, change_low_pct, NUMBER),
    FIELD(Comparison, change_high_pct, NUMBER),
    FIELD(Comparison, threshold_pct, NUMBER),
    FIELD(Comparison, base_efficiency_pct, NUMBER),
    FIELD(Comparison, new_efficiency_pct, NUMBER),
    FIELD(Comparison, base_config, TEXT),
    FIELD(Comparison, new_config, TEXT),
    FIELD(Comparison, drift_pct, NUMBER),
    FIELD_AS("base_low_ns", Comparison, base.low_ns, NUMBER),
    FIELD_AS("base_high_ns", Comparison, base.high_ns, NUMBER),
    FIELD_AS("base_samples", Comparison, base.samples, INTEGER),
    FIELD_AS("base_kernel_id", Comparison, base_kernel, TEXT),
    FIELD(Comparison, base_registers, NUMBER),
    FIELD(Comparison, base_spill_bytes, NUMBER),
    FIELD(Comparison, base_shared_bytes, NUMBER),
    FIELD(Comparison, base_reason, TEXT),
    FIELD(Comparison, known_failure, TEXT),
    FIELD(Comparison, note, TEXT),
    FIELD_SINCE(2, Comparison, at_timer_floor, FLAG),
    FIELD_SINCE(2, Comparison, too_uncertain, FLAG),
    {0},
};

Result *result_new(const CaseKey *key) {
    Result *result = g_new0(Result, 1);
    fields_clear(RESULT_FIELDS, result);
    result->key = *key;
    return result;
}

Comparison *comparison_new(const CaseKey *key) {
    Comparison *comparison = g_new0(Comparison, 1);
    fields_clear(COMPARISON_FIELDS, comparison);
    comparison->key = *key;
    comparison->verdict = VERDICT_UNCHANGED;
    return comparison;
}

bool status_is_failure(Status status) {
    return status >= STATUS_BUILD_FAILED;
}

bool result_is_timed(const Result *result) {
    return result && result->status == STATUS_OK && result->time.ns > 0;
}

bool comparison_reaches_too_far(const Comparison *comparison) {
    return comparison->verdict == VERDICT_INCONCLUSIVE &&
           !(comparison->change_high_pct <= MOST_UNDECIDED_THRESHOLDS * comparison->threshold_pct);
}

void comparison_leave_unconfirmed(Comparison *comparison) {
    if (comparison->verdict == VERDICT_REGRESSED || comparison->verdict == VERDICT_IMPROVED) {
        comparison->verdict = VERDICT_INCONCLUSIVE;
        comparison->cause = CAUSE_NONE;
    }
}

void result_retime(Result *result, Timing time) {
    double speedup = result->time.ns / time.ns;
    result->time = time;
    result->tflops *= speedup;
    result->yardstick_ratio *= speedup;
    result->gbytes_per_s *= speedup;
    result->efficiency_pct *= speedup;
}

void result_follow_comparison(Result *result, const Comparison *comparison) {
    if (result_is_timed(result) && comparison->new_ns > 0 && comparison->new_ns != result->time.ns)
        result_retime(result, timing_moved_to(result->time, comparison->new_ns));
}

static const Names *column_names(int up_to_format) {
    const Field *tables[] = {RESULT_FIELDS, BASELINE_FIELDS, COMPARISON_FIELDS};
    g_autoptr(GString) names = g_string_new("suite case");
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Field *field = tables[i]; field->name; field++)
            if (field->since_format <= up_to_format)
                g_string_append_printf(names, " %s", field->name);
    return names_parse(names->str);
}

const Names *fixed_column_names(void) {
    return column_names(G_MAXINT);
}

const Names *reserved_names(void) {
    return column_names(1);
}
