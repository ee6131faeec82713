#include "base/text.h"

enum { LONGEST_WORD = 64, LONGEST_NOTE = 300 };

// Edits between two words, ignoring case; swapping two neighbours is one edit.
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = MIN(strlen(a), LONGEST_WORD), columns = MIN(strlen(b), LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *text_suggest(const char *word, const char *const *known) {
    const char *nearest = NULL;
    size_t fewest = (strlen(word) + 1) / 3 + 1;
    for (const char *const *candidate = known; *candidate; candidate++) {
        size_t edits = edit_distance(word, *candidate);
        if (edits < fewest) {
            fewest = edits;
            nearest = *candidate;
        }
    }
    if (nearest)
        return intern_printf("did you mean '%s'?", nearest);
    g_autofree char *all = g_strjoinv(", ", (char **)known);
    return *known ? intern_printf("use one of: %s", all) : "there are none";
}

const char *text_count(gint64 count, const char *noun) {
    return intern_printf("%" G_GINT64_FORMAT " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *text_duration(double ns) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    if (isnan(ns))
        return "";
    size_t unit = 0;
    for (; ns >= 999.95 && unit + 1 < G_N_ELEMENTS(units); unit++)
        ns /= 1000;
    return intern_printf("%.*f %s", ns < 99.995 ? 2 : 1, ns, units[unit]);
}

const char *text_span(double seconds) {
    return seconds < 120    ? intern_printf("%.*f s", seconds < 10, seconds)
           : seconds < 7200 ? intern_printf("%.0f min", seconds / 60)
                            : intern_printf("%.1f h", seconds / 3600);
}

const char *text_error_line(const char *log) {
    g_autofree char *valid = g_utf8_make_valid(log, -1);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    const char *chosen = "";
    for (char **line = lines; *line; line++) {
        if (*g_strstrip(*line))
            chosen = *line;
        if (strstr(chosen, "error") || strstr(chosen, "undefined reference"))
            break;
    }
    return intern_take(g_utf8_substring(chosen, 0, MIN(g_utf8_strlen(chosen, -1), LONGEST_NOTE)));
}

GString *text_keep_ends(GString *log) {
    static const char GAP[] = "\n[...]\n";
    const size_t end_bytes = 32 << 10, gap_bytes = strlen(GAP);
    if (log->len <= 2 * end_bytes + gap_bytes)
        return log;
    memcpy(log->str + end_bytes, GAP, gap_bytes);
    return g_string_erase(log, (gssize)(end_bytes + gap_bytes),
                          (gssize)(log->len - 2 * end_bytes - gap_bytes));
}

const char *text_shell_word(const char *word) {
    size_t plain = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=:,./@%");
    return *word && !word[plain] ? intern(word) : intern_take(g_shell_quote(word));
}

const char *text_printable(const char *text) {
    const char *c = text ? text : "";
    while (g_ascii_isprint(*c))
        c++;
    if (!*c)
        return text ? text : "";
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) shown = g_string_new(NULL);
    for (c = valid; *c; c = g_utf8_next_char(c)) {
        gunichar character = g_utf8_get_char(c);
        bool is_plain = character == '\n' || character == '\t' ||
                        (!g_unichar_iscntrl(character) && (character & 0xfffe) != 0xfffe);
        // Unicode has a picture for each of the first 32.
        g_string_append_unichar(shown, is_plain          ? character
                                       : character < ' ' ? 0x2400 + character
                                                         : 0xfffd);
    }
    return intern(shown->str);
}
