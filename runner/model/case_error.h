// An error that costs one case and not the run. Its code is the case's Status, and it carries the
// evidence with it.
//
// Raise one with fail_case. Whoever can put the blame on a case takes it out of the GError, and
// passes any other error on.
#pragma once

#include "model/rows.h"

#define CASE_ERROR case_error_quark()
GQuark case_error_quark(void);

typedef struct {
    char *log;             // what the compiler, the worker or the tool printed; may be NULL
    bool has_other_output; // a check failed, and only for what was in the outputs
} Evidence;

// Gives false.
bool fail_case(GError **error, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool is_case_error(const GError *error);

// Both need a case's error. The log is copied.
Evidence *evidence_of(const GError *error);
void case_error_set_log(GError *error, const char *log);

// Moves a case's error into `message`, which may be NULL, and leaves any other. Returns whether it
// was one.
bool take_case_error(GError **error, const char **message);
