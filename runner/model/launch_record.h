// How a kernel is run: its buffers, and its launches in order. Stored as JSON beside the code.
#pragma once

#include "base/json.h"
#include "device/device.h"

enum { MOST_BUFFERS = 64, MOST_LAUNCHES = 64 };

typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_INOUT, ROLE_WORKSPACE } BufferRole;

// `times` runs of elements. The first starts at `first` and has `length` of them; each next one
// starts `step` later, and is `growth` longer. So one of these is a padding, or a triangle.
typedef struct {
    gint64 first, length, times, step, growth;
} Stripes;

typedef struct {
    BufferRole role;
    ElementType type;
    gint64 count;
    double min, max; // the range of random contents
    double fill; // what an output or a workspace starts as; NaN if it need not start as anything
    GArray *unwritten; // Stripes of an output that the kernel must leave alone; NULL if none
} BufferSpec;

typedef struct {
    ElementType type; // TYPE_POINTER for a buffer
    guint buffer;
    ArgumentValue value;
} ArgumentSpec;

typedef struct {
    const char *entry;
    // Where a kernel is several code objects in one file, the one with this entry. Zero for the
    // whole file.
    size_t code_offset, code_bytes;
    unsigned grid[3], block[3], shared_bytes;
    guint argument_count;
    ArgumentSpec arguments[MOST_ARGUMENTS];
} LaunchSpec;

// Workspaces come after all other buffers.
typedef struct {
    const char *library; // JSON, if the one launch is a call of a shared object
    guint buffer_count, launch_count;
    BufferSpec buffers[MOST_BUFFERS];
    LaunchSpec launches[];
} LaunchRecord;

LaunchRecord *launch_record_parse(const char *json, GError **error);
void launch_record_free(LaunchRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LaunchRecord, launch_record_free)

// Equal for two kernels exactly when they can share their inputs and outputs.
const char *launch_record_signature(const LaunchRecord *record);

size_t buffer_bytes(const BufferSpec *buffer);
const char *element_type_name(ElementType type);
// Whether the kernel's answer is in it.
bool buffer_is_result(const BufferSpec *buffer);
// "output 1": the first output, as the suite lists them.
const char *buffer_name(const LaunchRecord *record, guint index);
