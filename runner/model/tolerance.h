// How far an element may lie from the expected one.
#pragma once

#include "base/fields.h"

// It passes within `absolute + relative * |expected|`. NaN asks for the type's default.
typedef struct {
    double relative, absolute;
    // Where rows differ in size, as attention's do, `absolute` rises to this share of the root mean
    // square of the element's row. A row has `row_length` elements, `row_stride` apart.
    double of_row;
    gint64 row_length, row_stride; // zero with no such rows
} Tolerance;

// For the table of a struct with a member `tolerance`.
// clang-format off
#define TOLERANCE_FIELDS(Type)                                   \
    FIELD_AS("relative", Type, tolerance.relative, NUMBER),      \
    FIELD_AS("absolute", Type, tolerance.absolute, NUMBER),      \
    FIELD_AS("of_row", Type, tolerance.of_row, NUMBER),          \
    FIELD_AS("row_length", Type, tolerance.row_length, INTEGER), \
    FIELD_AS("row_stride", Type, tolerance.row_stride, INTEGER)
// clang-format on

// Two outputs that are each within the tolerance of the truth may be this many of it apart.
enum { TOLERANCES_BETWEEN_KERNELS = 2 };
