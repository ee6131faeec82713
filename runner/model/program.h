// What a kernel does on the device: its buffers, and its steps in order. Or the library's call, or
// the tool's command, that stands in their place.
//
// Suites describe a program as JSON, and kernels/ stores that text; docs/architecture.md has its
// keys. program_of parses a text once, and the result lasts as long as the process. Code, libraries
// and contents are blobs: files of kernels/ that are named by their digests.
#pragma once

#include "base/json.h"
#include "device/device.h"

// lua/perfsweep/kernel/program.lua holds a suite to the same limits.
enum { MOST_BUFFERS = 4096, MOST_STEPS = 65536, MOST_ARGUMENT_BYTES = 32768 };

// A text with no version is of version 1. Raise it when an older program would misread one.
enum { PROGRAM_VERSION = 2 };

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
    GArray *unwritten;    // Stripes of an output that the kernel must leave alone; NULL if none
    const char *contents; // the blob that it starts as, or NULL
} BufferSpec;

typedef struct {
    guint buffer;
    size_t offset; // in bytes
} BufferPlace;

// An address among a launch's arguments.
typedef struct {
    unsigned at; // within their bytes
    BufferPlace target;
} PointerMark;

typedef enum { STEP_LAUNCH, STEP_SET, STEP_COPY } StepKind;

typedef struct {
    StepKind kind;

    // Of a launch.
    const char *entry;
    const char *code; // a blob; NULL for the kernel's own code
    // Where that is several code objects in one file, the one with this entry. Zero for all of it.
    size_t code_offset, code_bytes;
    LaunchShape shape;
    const char *attributes; // a JSON object, by the vendor's names; NULL if there is none
    guint parameter_count, pointer_count, argument_bytes;
    Parameter *parameters;
    PointerMark *pointers;
    guint8 *arguments; // with zeros where the pointers go

    // Of a set or a copy.
    BufferPlace to, from;
    size_t bytes;
    guint8 value;
} Step;

// A file that the kernel used when it ran.
typedef struct {
    const char *path, *digest;
} UsedFile;

typedef enum { PROGRAM_OF_STEPS, PROGRAM_OF_LIBRARY, PROGRAM_OF_TOOL } ProgramKind;

typedef struct {
    const char *text; // NULL in a process that was sent it
    ProgramKind kind;
    // Equal for two programs exactly when they can share their inputs and outputs.
    const char *signature;
    guint buffer_count, step_count;
    BufferSpec *buffers; // workspaces come last
    Step *steps;         // of a library, the one whose arguments it is called with

    const char *library_file; // a shared object that needs no build, or NULL
    GString *library_options; // with a NUL after each NAME=VALUE
    const char *tool;         // its command, as JSON

    GArray *libraries;  // UsedFile, each kept as a blob; NULL if there is none
    GArray *data_files; // UsedFile, not kept; NULL if there is none
} Program;

// `text` is interned. Safe to call from any thread. Fails on a key or a version that it does not
// know.
const Program *program_of(const char *text, GError **error);

// The same program, with these UsedFile.
const Program *program_with_files(const Program *program, GArray *libraries, GArray *data_files);

// The digests of all that it needs from kernels/, beside the kernel's own code.
GPtrArray *program_blobs(const Program *program);

size_t buffer_bytes(const BufferSpec *buffer);
const char *element_type_name(ElementType type);
// Whether the kernel's answer is in it.
bool buffer_is_result(const BufferSpec *buffer);
// "output 1": the first output, as the suite lists them.
const char *buffer_name(const Program *program, guint index);
