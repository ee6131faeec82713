#include "store/csv.h"

#include "base/files.h"

#include <csv.h>

static bool needs_apostrophe(const char *cell) {
    if (!*cell || !strchr("=+-@\t\r'", *cell))
        return false;
    char *end;
    g_ascii_strtod(cell, &end);
    return *end || !g_ascii_isdigit(end[-1]);
}

void csv_append_cell(GString *line, const char *cell) {
    g_autofree char *valid =
        cell && !g_utf8_validate(cell, -1, NULL) ? g_utf8_make_valid(cell, -1) : NULL;
    cell = valid ? valid : cell;
    g_autofree char *guarded = cell && needs_apostrophe(cell) ? g_strconcat("'", cell, NULL) : NULL;
    cell = guarded ? guarded : cell;
    size_t length = cell ? strlen(cell) : 0;
    if (cell &&
        (!length || strpbrk(cell, ",;\"\t\r\n") || *cell == ' ' || cell[length - 1] == ' ')) {
        size_t start = line->len, room = 2 * length + 2;
        g_string_set_size(line, start + room);
        g_string_truncate(line, start + csv_write(line->str + start, room, cell, length));
    } else if (cell) {
        g_string_append_len(line, cell, (gssize)length);
    }
    g_string_append_c(line, ',');
}

void csv_end_row(GString *line) {
    line->str[line->len - 1] = '\n';
}

typedef struct {
    CsvVisitor visit;
    void *context;
    GError *error;
    GPtrArray *cells;
    GStringChunk *texts;
    bool blank;
    bool is_strict, in_row; // the second while a quoted cell runs on past its line
    guint line, row_line;
    char delimiter;
    bool points_may_group; // whether 2.000 may be two thousand
} Reader;

// The one that most of the first lines have outside quotes. Decimal commas are not in the header.
static char find_delimiter(const char *text) {
    static const char CHOICES[] = ";\t,";
    int lines[3] = {0}, seen = 0, best = 2;
    bool quoted = false;
    for (int line = 0; *text && line < 500; text++) {
        const char *choice = quoted ? NULL : strchr(CHOICES, *text);
        quoted = *text != '\n' && quoted != (*text == '"');
        if (choice && !(seen & 1 << (choice - CHOICES))) {
            seen |= 1 << (choice - CHOICES);
            lines[choice - CHOICES]++;
        }
        seen = *text == '\n' ? 0 : seen;
        line += *text == '\n';
    }
    for (int i = 1; i >= 0; i--)
        best = lines[i] && lines[i] >= lines[best] ? i : best;
    return CHOICES[best];
}

// With tabs, 1,234 may as well be a thousand, so it stays as it is and is no number.
static void mend_decimal_comma(char *cell, char delimiter) {
    char *comma = cell ? strchr(cell, ',') : NULL, *end;
    if (!comma || delimiter == ',' || !g_ascii_isdigit(comma[1]) ||
        (delimiter == '\t' && strlen(comma) == 4 && *cell != '0'))
        return;
    *comma = '.';
    g_ascii_strtod(cell, &end);
    *comma = *end ? ',' : '.';
}

static void on_cell(void *data, size_t size, void *context) {
    Reader *reader = context;
    const char *text = data;
    if (!reader->cells->len)
        reader->row_line = reader->line;
    char *cell = text ? g_string_chunk_insert_len(reader->texts, text, (gssize)size) : NULL;
    if (cell && reader->points_may_group && !reader->error && strchr(cell, '.') &&
        g_regex_match_simple("^[1-9]\\d{0,2}\\.\\d{3}$", cell, 0, 0))
        fail(&reader->error,
             "%u: in a file with semicolons, the point in %s may mark decimals or thousands; save "
             "numbers without separators of thousands, and decimals with a comma",
             reader->line, cell);
    mend_decimal_comma(cell, reader->delimiter);
    g_ptr_array_add(reader->cells,
                    cell && *cell == '\'' && needs_apostrophe(cell + 1) ? cell + 1 : cell);
    reader->blank &= size == 0;
}

static void on_row(int terminator G_GNUC_UNUSED, void *context) {
    Reader *reader = context;
    CsvRow row = {(const char *const *)reader->cells->pdata, reader->cells->len, reader->row_line};
    if (!reader->blank && !reader->error && !reader->visit(&row, reader->context, &reader->error))
        g_prefix_error(&reader->error, "%u: ", row.line);
    g_ptr_array_set_size(reader->cells, 0);
    g_string_chunk_clear(reader->texts);
    reader->blank = true;
    reader->in_row = false;
}

static void set_strictness(struct csv_parser *parser, bool is_strict) {
    csv_set_opts(parser, CSV_EMPTY_IS_NULL | (is_strict ? CSV_STRICT | CSV_STRICT_FINI : 0));
}

// A line at a time, so that an error can say which. A quote that spans lines must be right even in
// a log, or it would swallow the rows after it.
static void parse(struct csv_parser *parser, const char *text, const char *end, Reader *reader) {
    for (size_t size; text < end && !reader->error; text += size, reader->line++) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size = (size_t)((newline ? newline + 1 : end) - text);
        set_strictness(parser, reader->is_strict || reader->in_row);
        reader->in_row |= strspn(text, " \t\r\n") < size;
        if (csv_parse(parser, text, size, on_cell, on_row, reader) != size && !reader->error)
            fail(&reader->error,
                 "%u: a quote is out of place; a cell with quotes must be quoted whole, with its "
                 "own quotes doubled",
                 reader->line);
    }
    set_strictness(parser, true);
    if (!reader->error && csv_fini(parser, on_cell, on_row, reader) != 0)
        fail(&reader->error,
             "%u: the file ends inside a quoted cell, so it is cut short or a quote is not closed",
             reader->line - 1);
}

static bool read_rows(const char *path, const char *text, bool is_strict, CsvVisitor visit,
                      void *context, GError **error) {
    struct csv_parser parser;
    if (csv_init(&parser, 0) != 0)
        return fail(error, "libcsv did not start");
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    Reader reader = {visit,          context,       .cells = cells,
                     .texts = texts, .blank = true, .is_strict = is_strict,
                     .line = 1,      .row_line = 1, .delimiter = find_delimiter(text)};
    // One number that can only be read as a decimal settles it for the file.
    reader.points_may_group =
        reader.delimiter == ';' &&
        !g_regex_match_simple(
            "(?:^|;)(?:\\d+\\.(?:\\d\\d?|\\d{4,})|(?:0|\\d{4,})\\.\\d+)(?:;|\\r?$)", text,
            G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    csv_set_delim(&parser, (unsigned char)reader.delimiter);
    parse(&parser, text, text + strlen(text), &reader);
    csv_free(&parser);
    if (reader.error)
        g_propagate_prefixed_error(error, reader.error, "%s:", path);
    return !reader.error;
}

bool csv_read(const char *path, CsvVisitor visit, void *context, GError **error) {
    g_autofree char *text = file_read_text(path, error);
    return text && read_rows(path, text, true, visit, context, error);
}

bool csv_read_text(const char *path, const char *text, CsvVisitor visit, void *context,
                   GError **error) {
    return read_rows(path, text, false, visit, context, error);
}

int csv_column(const CsvRow *header, const char *name) {
    for (guint i = 0; i < header->count; i++)
        if (header->cells[i] && g_str_equal(header->cells[i], name))
            return (int)i;
    for (guint i = 0; i < header->count; i++)
        if (header->cells[i] && g_ascii_strcasecmp(header->cells[i], name) == 0)
            return (int)i;
    return -1;
}
