#include "code/resources.h"

#include "code/elf_file.h"

#include <msgpack.h>

enum { NT_AMDGPU_METADATA = 32 };

// Records of a cubin's .nv.info section.
enum { NV_FORMAT_SIZED = 4, NV_FRAME_SIZE = 0x11, NV_REGISTER_COUNT = 0x2f };

static Resources *resources_of(GHashTable *table, const char *function) {
    function = intern(function);
    if (!g_hash_table_contains(table, function))
        g_hash_table_insert(table, (char *)function, g_new0(Resources, 1));
    return g_hash_table_lookup(table, function);
}

static void read_nvidia_info(const ElfFile *elf, const ElfSection *info, GHashTable *table) {
    ElfSection symbols;
    if (!elf_section(elf, info->header.sh_link, &symbols))
        return;
    struct {
        guint8 format, attribute;
        guint16 size;
        guint32 symbol, value;
    } record;
    for (size_t at = 0; at + sizeof record <= info->size;
         at += 4 + (record.format == NV_FORMAT_SIZED ? record.size : 0)) {
        Elf64_Sym symbol;
        memcpy(&record, info->data + at, sizeof record);
        if (record.format != NV_FORMAT_SIZED ||
            (record.attribute != NV_REGISTER_COUNT && record.attribute != NV_FRAME_SIZE) ||
            !elf_entry(&symbols, record.symbol, &symbol, sizeof symbol))
            continue;
        Resources *resources =
            resources_of(table, elf_string(elf, symbols.header.sh_link, symbol.st_name));
        *(record.attribute == NV_REGISTER_COUNT ? &resources->registers : &resources->spill_bytes) =
            record.value;
    }
}

static msgpack_object member(msgpack_object map, const char *name) {
    for (guint32 i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++) {
        msgpack_object key = map.via.map.ptr[i].key;
        if (key.type == MSGPACK_OBJECT_STR && key.via.str.size == strlen(name) &&
            memcmp(key.via.str.ptr, name, strlen(name)) == 0)
            return map.via.map.ptr[i].val;
    }
    return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

static double number_member(msgpack_object map, const char *name) {
    msgpack_object value = member(map, name);
    return value.type == MSGPACK_OBJECT_POSITIVE_INTEGER ? (double)value.via.u64 : 0;
}

static void read_amd_metadata(const char *data, size_t size, GHashTable *table) {
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    msgpack_unpack_next(&unpacked, data, size, NULL);
    msgpack_object kernels = member(unpacked.data, "amdhsa.kernels");
    for (guint32 i = 0; kernels.type == MSGPACK_OBJECT_ARRAY && i < kernels.via.array.size; i++) {
        msgpack_object kernel = kernels.via.array.ptr[i], name = member(kernel, ".name");
        if (name.type == MSGPACK_OBJECT_STR)
            *resources_of(table, intern_take(g_strndup(name.via.str.ptr, name.via.str.size))) =
                (Resources){
                    number_member(kernel, ".vgpr_count"),
                    number_member(kernel, ".private_segment_fixed_size"),
                    number_member(kernel, ".group_segment_fixed_size"),
                };
    }
    msgpack_unpacked_destroy(&unpacked);
}

static size_t padded(size_t size) {
    return (size + 3) / 4 * 4;
}

static void read_amd_notes(const ElfSection *notes, GHashTable *table) {
    Elf64_Nhdr note;
    for (size_t at = 0; at + sizeof note <= notes->size; at += padded(note.n_descsz)) {
        memcpy(&note, notes->data + at, sizeof note);
        at += sizeof note + padded(note.n_namesz);
        if (note.n_type == NT_AMDGPU_METADATA && at + note.n_descsz <= notes->size)
            read_amd_metadata((const char *)notes->data + at, note.n_descsz, table);
    }
}

// From sm_90 on, a function's section also holds the shared memory that the driver reserves.
static size_t reserved_shared_bytes(const ElfFile *elf) {
    ElfSection section;
    for (size_t i = 0; elf_section(elf, i, &section); i++)
        if (g_str_equal(section.name, ".nv.shared.reserved.0"))
            return 1024;
    return 0;
}

GHashTable *resources_read(GBytes *code) {
    static const char SHARED[] = ".nv.shared.";
    GHashTable *table = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    ElfFile elf;
    ElfSection section;
    if (!elf_open(&elf, code))
        return table;
    size_t reserved = reserved_shared_bytes(&elf);
    for (size_t i = 0; elf_section(&elf, i, &section); i++) {
        if (elf.header.e_machine == EM_AMDGPU && section.header.sh_type == SHT_NOTE)
            read_amd_notes(&section, table);
        else if (g_str_equal(section.name, ".nv.info"))
            read_nvidia_info(&elf, &section, table);
        else if (g_str_has_prefix(section.name, SHARED))
            resources_of(table, section.name + strlen(SHARED))->shared_bytes =
                (double)(MAX(section.header.sh_size, reserved) - reserved);
    }
    return table;
}
