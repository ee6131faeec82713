#include "worker/buffers.h"

static bool release(OpenDevice *device, Memory *memory, GError **error) {
    Memory old = *memory;
    *memory = (Memory){0};
    return !old.allocation || device_ok(device->ops->release(old.allocation, old.allocated), error);
}

static bool reserve(OpenDevice *device, Memory *memory, guint index, size_t bytes, GError **error) {
    if (memory->capacity >= bytes)
        return true;
    // On a cpu, buffers at one offset within a page make loads wait for unrelated stores.
    size_t lead = GUARD_BYTES + (device->ops->is_gpu ? 0 : index * 1088 % 4096);
    size_t allocated = lead + bytes + GUARD_BYTES;
    void *allocation;
    if (!release(device, memory, error) || !device_allocate(device, allocated, &allocation, error))
        return false;
    *memory = (Memory){allocation, (char *)allocation + lead, allocated, bytes};
    return true;
}

bool buffers_reserve(Buffers *buffers, const LaunchRecord *record, GError **error) {
    const char *signature = launch_record_signature(record);
    if (signature != buffers->signature) {
        buffers->signature = signature;
        buffers->inputs_ready = buffers->has_expected = false;
        for (guint i = 0; i < MOST_BUFFERS; i++)
            if (!release(buffers->device, &buffers->slots[i], error) ||
                !release(buffers->device, &buffers->expected[i], error))
                return false;
    }
    for (guint i = 0; i < record->buffer_count; i++)
        if (!reserve(buffers->device, &buffers->slots[i], i, buffer_bytes(&record->buffers[i]),
                     error))
            return false;
    return true;
}

bool buffers_reserve_expected(Buffers *buffers, const LaunchRecord *record, GError **error) {
    for (guint i = 0; i < record->buffer_count; i++)
        if (buffer_is_result(&record->buffers[i]) &&
            !reserve(buffers->device, &buffers->expected[i], i, buffer_bytes(&record->buffers[i]),
                     error))
            return false;
    return true;
}

bool buffer_needs_restoring(const BufferSpec *spec) {
    return spec->role == ROLE_INOUT || !isnan(spec->fill);
}

bool buffers_prepare_fill(Buffers *buffers, const LaunchRecord *record, guint index,
                          DeviceLaunch *launch, GError **error) {
    const BufferSpec *spec = &record->buffers[index];
    bool is_float = spec->type < TYPE_I64;
    bool is_unsigned = element_type_name(spec->type)[0] == 'u';
    double low = isnan(spec->min) ? (is_float ? -1 : is_unsigned ? 0 : -128) : spec->min;
    double high = isnan(spec->max) ? (is_float ? 1 : is_unsigned ? 255 : 127) : spec->max;
    double span = high - low + !is_float;
    if (!isnan(spec->fill)) {
        low = spec->fill;
        span = 0;
    }
    guint64 seed =
        0x6a09e667f3bcc909ULL * (index + 1 + (buffers->fills_other_values ? MOST_BUFFERS : 0));
    return device_prepare_spread(buffers->device, launch, buffers->device->support[SUPPORT_FILL],
                                 (guint64)spec->count,
                                 ARGUMENTS(POINTER(buffers->slots[index].data), U64(spec->count),
                                           U32(spec->type), U64(seed), F64(low), F64(span)),
                                 error);
}
