#include "base/fields.h"

#include "base/text.h"

#define MEMBER(Type, record, field) (*(Type *)((char *)(record) + (field)->offset))

int choice_index(const char *const *choices, const char *name) {
    for (int i = 0; name && choices[i]; i++)
        if (g_str_equal(choices[i], name))
            return i;
    return -1;
}

void fields_clear(const Field *fields, void *record) {
    for (const Field *field = fields; field->name; field++)
        if (field->kind == FIELD_NUMBER)
            MEMBER(double, record, field) = NAN;
}

json_object *fields_to_json(const Field *fields, const void *record) {
    json_object *object = json_object_new_object();
    for (const Field *field = fields; field->name; field++) {
        switch (field->kind) {
        case FIELD_NUMBER:
            json_set_number(object, field->name, MEMBER(double, record, field));
            break;
        case FIELD_INTEGER:
            json_set_integer(object, field->name, MEMBER(gint64, record, field));
            break;
        case FIELD_FLAG:
            json_set(object, field->name, json_object_new_boolean(MEMBER(bool, record, field)));
            break;
        default:
            json_set_text(object, field->name, field_format(field, record, NULL));
        }
    }
    return object;
}

void fields_from_json(const Field *fields, void *record, json_object *object) {
    for (const Field *field = fields; field->name; field++) {
        switch (field->kind) {
        case FIELD_TEXT:
            MEMBER(const char *, record, field) = json_get_text(object, field->name);
            break;
        case FIELD_NUMBER:
            MEMBER(double, record, field) = json_get_number(object, field->name);
            break;
        case FIELD_INTEGER:
            MEMBER(gint64, record, field) = json_get_integer(object, field->name);
            break;
        case FIELD_FLAG:
            MEMBER(bool, record, field) = json_object_get_boolean(json_get(object, field->name));
            break;
        case FIELD_NAMES:
            MEMBER(const Names *, record, field) = names_parse(json_get_text(object, field->name));
            break;
        case FIELD_CHOICE: {
            int index = choice_index(field->choices, json_get_text(object, field->name));
            MEMBER(int, record, field) = MAX(index, 0);
        }
        }
    }
}

bool fields_check_json(const Field *fields, json_object *object, GError **error) {
    for (const Field *field = fields; field->name; field++) {
        const char *text = field->kind == FIELD_CHOICE ? json_get_text(object, field->name) : NULL;
        if (text && choice_index(field->choices, text) < 0)
            return fail(error, "%s is '%s'; %s", field->name, text,
                        text_suggest(text, field->choices));
    }
    return true;
}

const char *field_format(const Field *field, const void *record,
                         char digits[G_ASCII_DTOSTR_BUF_SIZE]) {
    switch (field->kind) {
    case FIELD_TEXT:
        return MEMBER(const char *, record, field);
    case FIELD_NUMBER: {
        double number = MEMBER(double, record, field);
        // Whole numbers are common, and far quicker to print.
        if (fabs(number) < 1e8 && number == (int)number && !signbit(number)) {
            g_snprintf(digits, G_ASCII_DTOSTR_BUF_SIZE, "%d", (int)number);
            return digits;
        }
        return isfinite(number) ? g_ascii_formatd(digits, G_ASCII_DTOSTR_BUF_SIZE, "%.8g", number)
                                : NULL;
    }
    case FIELD_INTEGER:
        g_snprintf(digits, G_ASCII_DTOSTR_BUF_SIZE, "%" G_GINT64_FORMAT,
                   MEMBER(gint64, record, field));
        return digits;
    case FIELD_FLAG:
        return MEMBER(bool, record, field) ? "true" : NULL;
    case FIELD_NAMES:
        return names_text(MEMBER(const Names *, record, field));
    case FIELD_CHOICE: {
        const char *name = field->choices[MEMBER(int, record, field)];
        return *name ? name : NULL;
    }
    }
    return NULL;
}

static bool parse_number(const Field *field, const char *cell, double *number, GError **error) {
    char *end = NULL;
    *number = cell ? g_ascii_strtod(cell, &end) : NAN;
    if (cell && (*end || !isfinite(*number)))
        return fail(error, "%s is '%s', which is not a plain number such as 1234.5", field->name,
                    cell);
    return true;
}

bool field_parse(const Field *field, void *record, const char *cell, GError **error) {
    cell = cell && *cell ? cell : NULL;
    double number;
    switch (field->kind) {
    case FIELD_TEXT:
        MEMBER(const char *, record, field) = intern(cell);
        return true;
    case FIELD_NUMBER:
        return parse_number(field, cell, &MEMBER(double, record, field), error);
    case FIELD_INTEGER:
        if (!parse_number(field, cell, &number, error))
            return false;
        MEMBER(gint64, record, field) = fabs(number) < 0x1p62 ? (gint64)number : 0;
        return true;
    case FIELD_FLAG:
        MEMBER(bool, record, field) = cell && g_ascii_strcasecmp(cell, "true") == 0;
        return true;
    case FIELD_NAMES:
        MEMBER(const Names *, record, field) = names_parse(cell);
        return true;
    case FIELD_CHOICE:
        cell = cell ? cell : "";
        MEMBER(int, record, field) = choice_index(field->choices, cell);
        return MEMBER(int, record, field) >= 0 ||
               fail(error, "%s is '%s'; %s", field->name, cell, text_suggest(cell, field->choices));
    }
    return false;
}
