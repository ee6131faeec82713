// The device memory of one problem. Its configs, and both sides of a comparison, share it.
//
// Start a Buffers as zeros, with its device. It owns the memory, and replaces it when a program
// with another signature comes.
#pragma once

#include "model/program.h"
#include "worker/open_device.h"

// On each side of every buffer, to catch writes that miss it.
enum { GUARD_BYTES = 4096, GUARD_BYTE = 0xc3 };

typedef struct {
    char *allocation, *data;
    size_t allocated, capacity;
    SharedMemory shared; // has no owner if only the worker can reach it
} Memory;

typedef struct {
    OpenDevice *device;
    const char *signature; // of the program that the buffers are laid out for
    guint count;           // of the slots that may be in use
    Memory slots[MOST_BUFFERS];
    Memory expected[MOST_BUFFERS];
    bool inputs_ready, has_expected;
    bool fills_other_values; // in the same ranges
} Buffers;

// Makes room for a kernel. The expected outputs survive as long as the signature stays the same.
// The slots may move, so reserve for every kernel of a group before binding any. With `is_shared`,
// a side's process can map them.
bool buffers_reserve(Buffers *buffers, const Program *program, bool is_shared, GError **error);
bool buffers_reserve_expected(Buffers *buffers, const Program *program, GError **error);

// Whether the kernel reads what the buffer starts as, and then changes it.
bool buffer_needs_restoring(const BufferSpec *spec);

// What a buffer starts as: seeded values from `low` on, or with no span its fill.
typedef struct {
    const BufferSpec *spec;
    guint64 seed;
    double low, span;
} Filling;

Filling buffers_filling(const Buffers *buffers, const Program *program, guint index);
// Those of SUPPORT_FILL.
#define FILLING_ARGUMENTS(data, filling)                                                           \
    ARGUMENTS(POINTER(data), U64((filling).spec->count), U32((filling).spec->type),                \
              U64((filling).seed), F64((filling).low), F64((filling).span))
