// Words and numbers for people. Results are interned.
#pragma once

#include "base/base.h"

// "did you mean 'x'?" when one of `known` is close to `word`, otherwise the list of them.
const char *text_suggest(const char *word, const char *const *known);

// "1 case", "3 cases".
const char *text_count(gint64 count, const char *noun);

// "12.3 µs"; empty for NaN.
const char *text_duration(double ns);

// "45 s", "12 min" or "3.5 h", for a wait.
const char *text_span(double seconds);
// The line of a compiler's or a runtime's output that best says what went wrong.
const char *text_error_line(const char *log);

// Cuts the middle out of a long log, and gives the log back. More may be appended and cut again.
GString *text_keep_ends(GString *log);

// `word`, quoted for a shell only where it has to be.
const char *text_shell_word(const char *word);

// Valid UTF-8 with no control characters but tab and newline, which a terminal or XML could not
// take. Text that is so already is given back, and is not interned.
const char *text_printable(const char *text);
