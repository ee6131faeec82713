#include "base/text.h"
#include "report/reports.h"
#include "report/wording.h"

#include <stdio.h>
#include <unistd.h>

enum { MOST_LINES = 8 };

static bool wants_colour(void) {
    const char *refusal = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void print_rest(guint count) {
    if (count)
        printf("  ... and %u more\n", count);
}

static void print_changes(const Summary *summary, GPtrArray *changes) {
    for (guint i = 0; i < MIN(changes->len, MOST_LINES); i++) {
        const Comparison *each = changes->pdata[i];
        printf("  %14s  %s  %s  [%s]\n", words_change(each->change_pct),
               text_printable(words_case(summary->run, &each->key)), words_times(each),
               text_printable(words_cause(each)));
    }
    print_rest(changes->len - MIN(changes->len, MOST_LINES));
}

// One mistake in a source breaks many cases alike, and is said once.
static void print_troubles(const Summary *summary) {
    GPtrArray *troubles = summary->troubles;
    guint next = 0;
    for (guint lines = 0; lines < MOST_LINES && next < troubles->len; lines++) {
        const Trouble *trouble = troubles->pdata[next++];
        guint alike = 0;
        for (; trouble->log && next < troubles->len &&
               ((Trouble *)troubles->pdata[next])->note == trouble->note;
             next++)
            alike++;
        printf("  %14s  %s%s: %s\n", trouble->label,
               text_printable(words_case(summary->run, &trouble->key)),
               alike ? intern_printf(" and %u more", alike) : "", text_printable(trouble->note));
    }
    print_rest(troubles->len - next);
}

void print_summary(const Summary *summary) {
    static const char *const COLOURS[] = {
        [EXIT_PASSED] = "32", [EXIT_REGRESSED] = "31", [EXIT_CANNOT_SAY] = "33"};
    if (wants_colour())
        printf("\033[1;%sm%s\033[0m\n", COLOURS[summary->gate.exit_code], summary->headline);
    else
        printf("%s\n", summary->headline);
    print_changes(summary, summary->regressions);
    print_troubles(summary);
    print_changes(summary, summary->improvements);
    FOR_EACH (const char, note, summary->notes)
        printf("%s\n", text_printable(note));
    fflush(stdout);
}
