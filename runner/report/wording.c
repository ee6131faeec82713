#include "report/wording.h"

#include "base/text.h"

const char *words_case(const Run *run, const CaseKey *key) {
    return run->suites->len > 1 ? intern_printf("suite=%s %s", key->suite, key->id) : key->id;
}

static int decimals_for(double change_pct) {
    return fabs(change_pct) < 2 ? 2 : 1;
}

const char *words_change(double change_pct) {
    if (isnan(change_pct))
        return "";
    if (fabs(change_pct) < 0.005)
        return "no change";
    return intern_printf("%.*f%% %s", decimals_for(change_pct), fabs(change_pct),
                         change_pct > 0 ? "slower" : "faster");
}

const char *words_interval(const Comparison *comparison) {
    int decimals = decimals_for(comparison->change_pct);
    if (isnan(comparison->change_pct) || comparison->change_high_pct == comparison->change_low_pct)
        return "";
    if (!isfinite(comparison->change_high_pct))
        return "(too few samples for an interval)";
    return intern_printf("(%+.*f%% to %+.*f%%)", decimals, comparison->change_low_pct, decimals,
                         comparison->change_high_pct);
}

static const char *before_and_after(const char *before, const char *after) {
    return *before || *after
               ? intern_printf("%s → %s", *before ? before : "none", *after ? after : "none")
               : "";
}

const char *words_times(const Comparison *comparison) {
    return before_and_after(text_duration(comparison->base.ns), text_duration(comparison->new_ns));
}

const char *words_efficiencies(const Comparison *comparison) {
    return before_and_after(words_percent(comparison->base_efficiency_pct),
                            words_percent(comparison->new_efficiency_pct));
}

const char *words_percent(double percent) {
    return isnan(percent) ? "" : intern_printf("%.1f%%", percent);
}

const char *words_number(double number) {
    return isnan(number) ? "" : intern_printf(fabs(number) >= 1000 ? "%.0f" : "%.3g", number);
}

const char *words_cause(const Comparison *comparison) {
    if (comparison->method == METHOD_CODE)
        return comparison->note;
    if (comparison->cause == CAUSE_ENVIRONMENT)
        return intern_printf("environment: %s", comparison->note);
    if (comparison->base_config == comparison->new_config || comparison->method == METHOD_NONE ||
        comparison->cause == CAUSE_OUTPUT)
        return CAUSE_NAMES[comparison->cause];
    const char *before = comparison->base_config, *after = comparison->new_config;
    return intern_printf(comparison->cause == CAUSE_KERNEL ? "kernel; best config: %s"
                                                           : "config: %s",
                         before_and_after(before ? before : "", after ? after : ""));
}

const char *words_age(const char *then, const char *now) {
    g_autoptr(GDateTime) from = then ? g_date_time_new_from_iso8601(then, NULL) : NULL;
    g_autoptr(GDateTime) to = now ? g_date_time_new_from_iso8601(now, NULL) : NULL;
    if (!from || !to)
        return "of unknown age";
    gint64 days = g_date_time_difference(to, from) / G_TIME_SPAN_DAY;
    return days < 1 ? "less than a day old" : intern_printf("%s old", text_count(days, "day"));
}
