#include "worker/buffers.h"

static bool release(OpenDevice *device, Memory *memory, GError **error) {
    Memory old = *memory;
    *memory = (Memory){0};
    if (old.shared.owner)
        return device_ok(device->ops->release_shared(&old.shared, old.allocation, old.allocated),
                         error);
    return !old.allocation || device_ok(device->ops->release(old.allocation, old.allocated), error);
}

static bool is_enough(const Memory *memory, size_t bytes, bool is_shared) {
    return memory->capacity >= bytes && (memory->shared.owner || !is_shared);
}

static bool reserve(OpenDevice *device, Memory *memory, guint index, size_t bytes, bool is_shared,
                    GError **error) {
    // On a cpu, buffers at one offset within a page make loads wait for unrelated stores.
    enum { STAGGER_BYTES = 1088, PAGE_BYTES = 4096 };
    if (is_enough(memory, bytes, is_shared))
        return true;
    size_t lead = GUARD_BYTES + (device->ops->is_gpu ? 0 : index * STAGGER_BYTES % PAGE_BYTES);
    Memory made = {.allocated = lead + bytes + GUARD_BYTES, .capacity = bytes};
    if (!release(device, memory, error) ||
        !device_allocate(device, made.allocated, (void **)&made.allocation,
                         is_shared ? &made.shared : NULL, error))
        return false;
    made.data = made.allocation + lead;
    *memory = made;
    return true;
}

bool buffers_reserve(Buffers *buffers, const Program *program, bool is_shared, GError **error) {
    if (program->signature != buffers->signature) {
        buffers->signature = program->signature;
        buffers->has_expected = false;
        for (guint i = 0; i < buffers->count; i++)
            if (!release(buffers->device, &buffers->slots[i], error) ||
                !release(buffers->device, &buffers->expected[i], error))
                return false;
        buffers->count = 0;
    }
    buffers->count = MAX(buffers->count, program->buffer_count);
    for (guint i = 0; i < program->buffer_count; i++) {
        size_t bytes = buffer_bytes(&program->buffers[i]);
        if (program->buffers[i].role == ROLE_INPUT &&
            !is_enough(&buffers->slots[i], bytes, is_shared))
            buffers->inputs_ready = false;
        if (!reserve(buffers->device, &buffers->slots[i], i, bytes, is_shared, error))
            return false;
    }
    return true;
}

bool buffers_reserve_expected(Buffers *buffers, const Program *program, GError **error) {
    for (guint i = 0; i < program->buffer_count; i++)
        if (buffer_is_result(&program->buffers[i]) &&
            !reserve(buffers->device, &buffers->expected[i], i, buffer_bytes(&program->buffers[i]),
                     false, error))
            return false;
    return true;
}

bool buffer_needs_restoring(const BufferSpec *spec) {
    return spec->role == ROLE_INOUT || !isnan(spec->fill);
}

// Stored output samples hold only while these seeds and ranges stay as they are.
Filling buffers_filling(const Buffers *buffers, const Program *program, guint index) {
    const guint64 seed_step = 0x6a09e667f3bcc909ULL;
    const BufferSpec *spec = &program->buffers[index];
    guint64 seed = seed_step * (index + 1 + (buffers->fills_other_values ? MOST_BUFFERS : 0));
    if (!isnan(spec->fill))
        return (Filling){spec, seed, spec->fill, 0};
    bool is_float = spec->type < TYPE_I64;
    double low = -1, high = 1;
    if (!is_float) {
        bool is_unsigned = element_type_name(spec->type)[0] == 'u';
        low = is_unsigned ? 0 : G_MININT8;
        high = is_unsigned ? G_MAXUINT8 : G_MAXINT8;
    }
    low = isnan(spec->min) ? low : spec->min;
    high = isnan(spec->max) ? high : spec->max;
    return (Filling){spec, seed, low, is_float ? high - low : high - low + 1};
}
