#include "worker/guards.h"

// What the support kernels find out about one buffer.
typedef struct {
    guint64 checksum;
    guint64 damage[2]; // changed bytes of the guard before it, and after it
} Inspection;

struct Guards {
    Buffers *buffers;
    OpenDevice *device;
    Inspection *on_device;
    Inspection found[MOST_BUFFERS];
    size_t guarded_bytes[MOST_BUFFERS];
    guint64 checksums[MOST_BUFFERS]; // of an input, or of a result's expected contents
};

Guards *guards_new(Buffers *buffers, GError **error) {
    g_autofree Guards *guards = g_new0(Guards, 1);
    guards->buffers = buffers;
    guards->device = buffers->device;
    if (!device_allocate(guards->device, sizeof guards->found, (void **)&guards->on_device, NULL,
                         error))
        return NULL;
    return g_steal_pointer(&guards);
}

static size_t found_bytes(const Program *program) {
    return MAX(program->buffer_count, 1) * sizeof(Inspection);
}

static bool clear_found(Guards *guards, const Program *program, GError **error) {
    return device_set_bytes(guards->device, guards->on_device, found_bytes(program), 0, error);
}

static bool read_found(Guards *guards, const Program *program, GError **error) {
    return device_ok(
        guards->device->ops->read(guards->found, guards->on_device, found_bytes(program)), error);
}

static bool find_checksum(Guards *guards, const Memory *memory, guint index, GError **error) {
    return device_enqueue(guards->device, SUPPORT_CHECKSUM, memory->capacity / 8 + 1,
                          ARGUMENTS(POINTER(memory->data), U64(memory->capacity),
                                    POINTER(&guards->on_device[index].checksum)),
                          error);
}

static bool set_guards(Guards *guards, guint index, size_t bytes, GError **error) {
    guards->guarded_bytes[index] = bytes;
    return device_enqueue(guards->device, SUPPORT_SET_GUARDS, GUARD_BYTES,
                          ARGUMENTS(POINTER(guards->buffers->slots[index].data), U64(bytes),
                                    U64(GUARD_BYTES), U32(GUARD_BYTE)),
                          error);
}

static bool fill_inputs(Guards *guards, const Program *program, GError **error) {
    if (!clear_found(guards, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++) {
        Filling filling = buffers_filling(guards->buffers, program, i);
        if (program->buffers[i].role == ROLE_INPUT &&
            !(device_enqueue(guards->device, SUPPORT_FILL, (guint64)filling.spec->count,
                             FILLING_ARGUMENTS(guards->buffers->slots[i].data, filling), error) &&
              set_guards(guards, i, buffer_bytes(&program->buffers[i]), error) &&
              find_checksum(guards, &guards->buffers->slots[i], i, error)))
            return false;
    }
    if (!read_found(guards, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++)
        if (program->buffers[i].role == ROLE_INPUT)
            guards->checksums[i] = guards->found[i].checksum;
    guards->buffers->inputs_ready = true;
    return true;
}

bool guards_arm(Guards *guards, const Program *program, bool for_group, GError **error) {
    if (!guards->buffers->inputs_ready && !fill_inputs(guards, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++) {
        const BufferSpec *spec = &program->buffers[i];
        size_t bytes = for_group ? guards->buffers->slots[i].capacity : buffer_bytes(spec);
        if (spec->role != ROLE_INPUT && !set_guards(guards, i, bytes, error))
            return false;
    }
    return true;
}

static const char *offence_against(const Guards *guards, const BufferSpec *spec, guint index) {
    const Inspection *found = &guards->found[index];
    if (found->damage[1])
        return "wrote past the end of";
    if (found->damage[0])
        return "wrote before the start of";
    bool has_changed = spec->role == ROLE_INPUT && found->checksum != guards->checksums[index];
    return has_changed ? "changed" : NULL;
}

bool guards_inspect(Guards *guards, const Program *program, GError **error) {
    if (!clear_found(guards, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++) {
        const Memory *memory = &guards->buffers->slots[i];
        if (!device_enqueue(guards->device, SUPPORT_CHECK_GUARDS, GUARD_BYTES,
                            ARGUMENTS(POINTER(memory->data), U64(guards->guarded_bytes[i]),
                                      U64(GUARD_BYTES), U32(GUARD_BYTE),
                                      POINTER(guards->on_device[i].damage)),
                            error) ||
            (program->buffers[i].role == ROLE_INPUT && !find_checksum(guards, memory, i, error)))
            return false;
    }
    if (!read_found(guards, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++) {
        const char *offence = offence_against(guards, &program->buffers[i], i);
        if (!offence)
            continue;
        guards->buffers->inputs_ready = false;
        return guards_inspect_expected(guards, program, error) &&
               fail_case(error, STATUS_WRONG, "%s %s", offence, buffer_name(program, i));
    }
    return true;
}

static bool find_expected_checksums(Guards *guards, const Program *program, GError **error) {
    if (!clear_found(guards, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++)
        if (buffer_is_result(&program->buffers[i]) &&
            !find_checksum(guards, &guards->buffers->expected[i], i, error))
            return false;
    return read_found(guards, program, error);
}

bool guards_seal_expected(Guards *guards, const Program *program, GError **error) {
    if (!find_expected_checksums(guards, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++)
        if (buffer_is_result(&program->buffers[i]))
            guards->checksums[i] = guards->found[i].checksum;
    return true;
}

bool guards_inspect_expected(Guards *guards, const Program *program, GError **error) {
    if (!guards->buffers->has_expected)
        return true;
    if (!find_expected_checksums(guards, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++)
        if (buffer_is_result(&program->buffers[i]) &&
            guards->found[i].checksum != guards->checksums[i])
            return fail(error, "wrote far outside its buffers, into perfsweep's own memory");
    return true;
}
