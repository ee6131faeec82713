#include "model/filter.h"

#include "base/text.h"

#include <fnmatch.h>

enum { DEEPEST_NESTING = 64 };

typedef enum { ALL_OF, ANY_OF, NONE_OF, TEST } NodeKind;

// A test passes when the case's value relates to the filter's in one of these ways.
enum { LESS = 1, EQUAL = 2, GREATER = 4, DIFFERENT = 8, PATTERN = 16 };

static const struct {
    const char *symbol;
    int relations;
} OPERATORS[] = {
    {"==", EQUAL},        {"!=", DIFFERENT},       {"~=", DIFFERENT},
    {"<=", LESS | EQUAL}, {">=", GREATER | EQUAL}, {"=", EQUAL},
    {"<", LESS},          {">", GREATER},          {"~", PATTERN},
};

struct Filter {
    NodeKind kind;
    GPtrArray *parts;
    const char *name, *text;
    double number; // NaN when the text is not a number
    int relations;
};

typedef struct {
    const char *text, *cursor;
    int depth;
    GError **error;
} Parser;

static Filter *node_new(NodeKind kind) {
    Filter *node = g_new0(Filter, 1);
    node->kind = kind;
    node->parts = g_ptr_array_new_with_free_func((GDestroyNotify)filter_free);
    return node;
}

void filter_free(Filter *filter) {
    g_ptr_array_unref(filter->parts);
    g_free(filter);
}

static Filter *expected(Parser *parser, const char *what) {
    const char *where = *parser->cursor ? intern_printf("at '%s'", parser->cursor) : "at the end";
    fail(parser->error, "--filter '%s': expected %s %s; a filter reads like: dtype=f16 and m>=1024",
         parser->text, what, where);
    return NULL;
}

static size_t name_length(const char *text) {
    return g_ascii_isalpha(*text) || *text == '_'
               ? strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.")
               : 0;
}

static bool take(Parser *parser, const char *token) {
    parser->cursor += strspn(parser->cursor, " \t\r\n");
    bool is_word = name_length(token) > 0;
    if (!g_str_has_prefix(parser->cursor, token) ||
        (is_word && name_length(parser->cursor) != strlen(token)))
        return false;
    parser->cursor += strlen(token);
    return true;
}

// A comma belongs to the value (v3:64,128) unless another test follows it (m=64,n=32).
static bool ends_bare_value(const char *at) {
    if (*at != ',')
        return !*at || strchr(" \t\r\n()&|", *at);
    at += 1 + strspn(at + 1, " ");
    size_t name = name_length(at);
    at += name + strspn(at + name, " ");
    return name && *at && strchr("=!<>~", *at);
}

static double number_of(const char *text) {
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (end != text && *end == '^' && end[1])
        number = pow(number, g_ascii_strtod(end + 1, &end));
    return end == text || *end ? NAN : number;
}

static Filter *parse_test(Parser *parser) {
    size_t length = name_length(parser->cursor);
    if (!length)
        return expected(parser, "a name");
    g_autoptr(Filter) test = node_new(TEST);
    test->name = intern_take(g_strndup(parser->cursor, length));
    parser->cursor += length;
    for (size_t i = 0; i < G_N_ELEMENTS(OPERATORS) && !test->relations; i++)
        if (take(parser, OPERATORS[i].symbol))
            test->relations = OPERATORS[i].relations;
    if (!test->relations)
        return expected(parser, "one of = != < <= > >= ~");

    parser->cursor += strspn(parser->cursor, " \t");
    if (*parser->cursor == '"' || *parser->cursor == '\'') {
        test->text = value_read_quoted(&parser->cursor);
        if (!test->text)
            return expected(parser, "a closing quote");
    } else {
        const char *start = parser->cursor;
        while (!ends_bare_value(parser->cursor))
            parser->cursor++;
        if (parser->cursor == start)
            return expected(parser, "a value (the empty one is \"\")");
        test->text = intern_take(g_strndup(start, (gsize)(parser->cursor - start)));
    }
    test->number = number_of(test->text);
    if ((test->relations & (LESS | GREATER)) && isnan(test->number)) {
        parser->cursor = test->text;
        return expected(parser, "a number");
    }
    return g_steal_pointer(&test);
}

static bool add_part(Filter *node, Filter *part) {
    if (part)
        g_ptr_array_add(node->parts, part);
    return part != NULL;
}

static Filter *parse_any(Parser *parser);

static Filter *parse_term(Parser *parser) {
    bool negated = take(parser, "not") || take(parser, "!");
    bool grouped = !negated && take(parser, "(");
    if (!negated && !grouped)
        return parse_test(parser);
    if (++parser->depth > DEEPEST_NESTING)
        return expected(parser, "less nesting");
    g_autoptr(Filter) node = node_new(negated ? NONE_OF : ALL_OF);
    if (!add_part(node, negated ? parse_term(parser) : parse_any(parser)))
        return NULL;
    parser->depth--;
    return grouped && !take(parser, ")") ? expected(parser, "')'") : g_steal_pointer(&node);
}

// Tests that stand side by side must all hold, so a case's id selects that case.
static bool another_term_follows(Parser *parser) {
    if (take(parser, "and") || take(parser, "&&") || take(parser, ","))
        return true;
    Parser ahead = *parser;
    return *ahead.cursor && !take(&ahead, ")") && !take(&ahead, "or") && !take(&ahead, "||");
}

static Filter *parse_any(Parser *parser) {
    g_autoptr(Filter) any = node_new(ANY_OF);
    do {
        Filter *all = node_new(ALL_OF);
        add_part(any, all);
        do {
            if (!add_part(all, parse_term(parser)))
                return NULL;
        } while (another_term_follows(parser));
    } while (take(parser, "or") || take(parser, "||"));
    return g_steal_pointer(&any);
}

Filter *filter_parse(const char *text, GError **error) {
    Parser parser = {text, text, 0, error};
    g_autoptr(Filter) filter = parse_any(&parser);
    return filter && *parser.cursor ? expected(&parser, "the end") : g_steal_pointer(&filter);
}

static bool passes(const Filter *test, const char *text) {
    if (!text)
        return test->relations & DIFFERENT;
    if (test->relations & PATTERN)
        return fnmatch(test->text, text, 0) == 0;
    double number = isnan(test->number) ? NAN : number_of(text);
    if (text == test->text || number == test->number)
        return test->relations & EQUAL;
    return test->relations &
           (DIFFERENT | (number < test->number ? LESS : 0) | (number > test->number ? GREATER : 0));
}

bool filter_matches(const Filter *filter, const char *suite, const Values *values) {
    if (!filter)
        return true;
    if (filter->kind == TEST)
        return passes(
            filter, g_str_equal(filter->name, "suite") ? suite : values_get(values, filter->name));
    bool decisive = filter->kind != ALL_OF;
    FOR_EACH (Filter, part, filter->parts)
        if (filter_matches(part, suite, values) == decisive)
            return filter->kind == ANY_OF;
    return filter->kind != ANY_OF;
}

bool filter_matches_key(const Filter *filter, const CaseKey *key) {
    if (!filter)
        return true;
    g_autoptr(Values) values = values_parse(key->id, NULL);
    return filter_matches(filter, key->suite, values);
}

bool filter_check_names(const Filter *filter, const Names *names, GError **error) {
    if (!filter)
        return true;
    if (filter->name && !names_contain(names, filter->name) &&
        !g_strv_contains(TEXTS("case", "suite"), filter->name)) {
        return fail(error, "--filter: no case has a value named '%s'; %s", filter->name,
                    text_suggest(filter->name, names_list(names)));
    }
    FOR_EACH (Filter, part, filter->parts)
        if (!filter_check_names(part, names, error))
            return false;
    return true;
}
