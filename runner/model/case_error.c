#include "model/case_error.h"

// GLib's macro asks for these names.
typedef Evidence CaseErrorPrivate;

static void case_error_private_init(Evidence *evidence) {
    *evidence = (Evidence){0};
}

static void case_error_private_copy(const Evidence *from, Evidence *to) {
    *to = (Evidence){g_strdup(from->log), from->has_other_output};
}

static void case_error_private_clear(Evidence *evidence) {
    g_free(evidence->log);
}

G_DEFINE_EXTENDED_ERROR(CaseError, case_error)

bool fail_case(GError **error, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(CASE_ERROR, (int)status, format, arguments));
    va_end(arguments);
    return false;
}

bool is_case_error(const GError *error) {
    return error && error->domain == CASE_ERROR;
}

Evidence *evidence_of(const GError *error) {
    return case_error_get_private(error);
}

void case_error_set_log(GError *error, const char *log) {
    g_free(evidence_of(error)->log);
    evidence_of(error)->log = g_strdup(log);
}

bool take_case_error(GError **error, const char **message) {
    if (!is_case_error(*error))
        return false;
    if (message)
        *message = intern((*error)->message);
    g_clear_error(error);
    return true;
}
