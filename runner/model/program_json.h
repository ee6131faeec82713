// Reads a program from its JSON. Only the worker, which keeps no program, needs this: see
// program_of.
#pragma once

#include "model/program.h"

// The caller frees it.
Program *program_parse(json_object *json, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

extern const char *const ROLE_NAMES[], *const TYPE_NAMES[];
