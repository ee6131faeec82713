// The device memory of one problem. Its configs, and both sides of a comparison, share it.
#pragma once

#include "model/launch_record.h"
#include "worker/open_device.h"

// On each side of every buffer, to catch writes that miss it.
enum { GUARD_BYTES = 4096, GUARD_BYTE = 0xc3 };

typedef struct {
    char *allocation, *data;
    size_t allocated, capacity;
} Memory;

typedef struct {
    OpenDevice *device;
    const char *signature; // of the record that the buffers are laid out for
    Memory slots[MOST_BUFFERS];
    Memory expected[MOST_BUFFERS];
    bool inputs_ready, has_expected;
    bool fills_other_values; // in the same ranges
} Buffers;

// Makes room for a kernel. Contents survive as long as the signature stays the same. Workspaces
// may move, so reserve for every kernel of a group before binding any.
bool buffers_reserve(Buffers *buffers, const LaunchRecord *record, GError **error);
bool buffers_reserve_expected(Buffers *buffers, const LaunchRecord *record, GError **error);

// Whether the kernel reads what the buffer starts as, and then changes it.
bool buffer_needs_restoring(const BufferSpec *spec);

// The launch that gives buffer `index` its starting contents: seeded values, or its fill.
bool buffers_prepare_fill(Buffers *buffers, const LaunchRecord *record, guint index,
                          DeviceLaunch *launch, GError **error);
