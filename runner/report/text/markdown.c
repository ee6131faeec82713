// summary.md, for a pull request's comment.
#include "base/text.h"
#include "report/reports.h"
#include "report/wording.h"

// GitHub refuses a comment of more than 65,536 characters.
enum { MOST_BYTES = 60000 };

// In a code span nothing is markup, no one is mentioned and nothing becomes a link.
static void append_code(GString *out, const char *text, bool in_table) {
    g_autoptr(GString) inside = g_string_new(text_printable(text));
    g_string_replace(inside, "\n", "␊", 0);
    if (in_table)
        g_string_replace(inside, "|", "\\|", 0);
    g_autoptr(GString) fence = g_string_new("`");
    while (strstr(inside->str, fence->str))
        g_string_append_c(fence, '`');
    const char *pad = fence->len > 1 ? " " : "";
    if (inside->len)
        g_string_append_printf(out, "%s%s%s%s%s", fence->str, pad, inside->str, pad, fence->str);
}

static void append_prose(GString *out, const char *text) {
    for (const char *c = text_printable(text); *c; c++) {
        if (strchr("\\`*_[]<>|&~#$@!", *c))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c == '\n' ? ' ' : *c);
    }
}

// Cuts a table that has outgrown its share, and says so.
static bool has_room(GString *out, size_t limit, size_t row_start, guint left) {
    if (out->len <= limit)
        return true;
    g_string_append_printf(g_string_truncate(out, row_start),
                           "\n…and %u more in the full report.\n", left);
    return false;
}

static void append_comparisons(GString *out, const Run *run, const char *title, const char *subject,
                               GPtrArray *rows, size_t limit) {
    if (rows->len)
        g_string_append_printf(
            out,
            "\n#### %s\n\n| %s | Time | Change | Efficiency | Cause |\n|---|---|---|---|---|\n",
            title, subject);
    FOR_EACH (Comparison, each, rows) {
        size_t start = out->len;
        bool changed = each->verdict == VERDICT_REGRESSED || each->verdict == VERDICT_IMPROVED;
        append_code(g_string_append(out, "| "), words_case(run, &each->key), true);
        g_string_append_printf(
            out, " | %s | %s%s%s | %s | ", words_times(each), changed ? "**" : "",
            changed ? words_change(each->change_pct) : VERDICT_NAMES[each->verdict],
            changed ? "**" : "", words_efficiencies(each));
        append_code(out, words_cause(each), true);
        if (!has_room(g_string_append(out, " |\n"), limit, start, rows->len - each_index))
            return;
    }
}

static void append_troubles(GString *out, const Summary *summary, size_t limit) {
    if (summary->troubles->len)
        g_string_append(out, "\n#### Needs a look\n\n| Case | What | Why |\n|---|---|---|\n");
    FOR_EACH (Trouble, trouble, summary->troubles) {
        size_t start = out->len;
        append_code(g_string_append(out, "| "), words_case(summary->run, &trouble->key), true);
        g_string_append_printf(out, " | %s | ", trouble->label);
        append_code(out, trouble->note, true);
        if (!has_room(g_string_append(out, " |\n"), limit, start,
                      summary->troubles->len - trouble_index))
            return;
    }
}

static int by_gravity(const void *a, const void *b) {
    const Comparison *x = *(const Comparison *const *)a, *y = *(const Comparison *const *)b;
    if (x->verdict != y->verdict || x->verdict == VERDICT_UNCHANGED)
        return (int)x->verdict - (int)y->verdict;
    return (fabs(x->change_pct) < fabs(y->change_pct)) -
           (fabs(x->change_pct) > fabs(y->change_pct));
}

GString *report_markdown(const Summary *summary) {
    GString *out = g_string_new(NULL);
    g_string_printf(out, "### perfsweep: %s\n\n", summary->headline);
    FOR_EACH (const char, note, summary->notes) {
        append_prose(g_string_append(out, "- "), note);
        g_string_append_c(out, '\n');
    }
    g_autoptr(GPtrArray) problems = g_ptr_array_new();
    g_ptr_array_extend(problems, summary->run->problems, NULL, NULL);
    g_ptr_array_sort(problems, by_gravity);
    append_comparisons(out, summary->run, "Regressions", "Case", summary->regressions,
                       MOST_BYTES / 3);
    append_troubles(out, summary, 2 * MOST_BYTES / 3);
    append_comparisons(out, summary->run, "Problems, best config against best config", "Problem",
                       problems, MOST_BYTES);
    return out;
}
