#include "model/output_sample.h"

#include "model/tolerance.h"

enum { MOST_DIGITS = 17, SPARE_DIGITS = 3, MOST_WIDENING = 1000 };

static void append_number(GString *text, double number, int digits) {
    char format[8], written[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(format, sizeof format, "%%.%dg", digits);
    g_string_append(text, g_ascii_formatd(written, sizeof written, format, number));
}

void output_sample_append(GString *sample, double value, double tolerance) {
    // Only the digits that the tolerance can tell apart, so that a baseline's diff stays quiet.
    double wanted = ceil(log10(fabs(value) / tolerance)) + SPARE_DIGITS;
    g_string_append(sample, sample->len ? " " : "");
    append_number(sample, value, isnan(wanted) ? 1 : (int)CLAMP(wanted, 1, MOST_DIGITS));
    g_string_append_c(sample, '~');
    append_number(sample, tolerance, 2);
}

// Moves past one VALUE~TOLERANCE.
static bool read_entry(const char **cursor, double *value, double *tolerance) {
    char *end;
    *value = g_ascii_strtod(*cursor, &end);
    if (*end != '~')
        return false;
    *tolerance = g_ascii_strtod(end + 1, &end);
    *cursor = end;
    return true;
}

// Among the entries of its result.
static int place_of(int entry) {
    return entry % (SAMPLED_ELEMENTS + 2);
}

static const char *name_of_entry(int entry) {
    int place = place_of(entry);
    if (place < SAMPLED_ELEMENTS)
        return "a sampled element";
    return place == SAMPLED_ELEMENTS ? "a sum of its elements"
                                     : "its number of NaNs and infinities";
}

const char *output_sample_difference(const char *old_sample, const char *new_sample) {
    if (!old_sample || !new_sample || old_sample == new_sample)
        return NULL;
    for (int entry = 0; *old_sample || *new_sample; entry++) {
        double before, now, old_tolerance, tolerance;
        if (!read_entry(&old_sample, &before, &old_tolerance) ||
            !read_entry(&new_sample, &now, &tolerance))
            return "the column output_sample was edited";
        // A huge wrong element would widen the tolerance of the very sum that it spoils.
        if (place_of(entry) == SAMPLED_ELEMENTS && old_tolerance > 0)
            tolerance = fmin(tolerance, MOST_WIDENING * old_tolerance);
        // A tenth more covers the digits that were not written.
        double allowed =
            TOLERANCES_BETWEEN_KERNELS * tolerance + fmax(tolerance, old_tolerance) / 10;
        bool is_close = isfinite(before) && isfinite(now) && fabs(now - before) <= allowed;
        if (is_close || now == before || (isnan(now) && isnan(before)))
            continue;
        return intern_printf("%s was %.9g and is %.9g", name_of_entry(entry), before, now);
    }
    return NULL;
}
