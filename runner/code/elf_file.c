#include "code/elf_file.h"

static const char BUNDLE_MAGIC[] = "__CLANG_OFFLOAD_BUNDLE__";

static bool holds(size_t size, guint64 offset, guint64 length) {
    return offset <= size && length <= size - offset;
}

// A bundle lists (offset, size, name) for each target. The host's entry is empty. A bundle for
// several GPUs is left whole, since only the runtime knows which entry it will take.
static void unbundle(ElfFile *elf) {
    size_t at = strlen(BUNDLE_MAGIC);
    guint64 count, entry[3], only[2] = {0};
    if (!holds(elf->size, at, sizeof count) || memcmp(elf->data, BUNDLE_MAGIC, at) != 0)
        return;
    memcpy(&count, elf->data + at, sizeof count);
    for (at += sizeof count; count > 0; count--, at += sizeof entry + entry[2]) {
        if (!holds(elf->size, at, sizeof entry))
            return;
        memcpy(entry, elf->data + at, sizeof entry);
        if (!holds(elf->size, entry[0], entry[1]) || entry[2] > elf->size || (entry[1] && only[1]))
            return;
        if (entry[1])
            memcpy(only, entry, sizeof only);
    }
    elf->data += only[0];
    elf->size = only[1];
}

bool elf_open(ElfFile *elf, GBytes *bytes) {
    elf->data = g_bytes_get_data(bytes, &elf->size);
    unbundle(elf);
    if (elf->size < sizeof elf->header)
        return false;
    memcpy(&elf->header, elf->data, sizeof elf->header);
    const Elf64_Ehdr *header = &elf->header;
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
           header->e_shentsize == sizeof(Elf64_Shdr) && header->e_shnum > 0 &&
           holds(elf->size, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
}

static bool locate(const ElfFile *elf, size_t index, ElfSection *section) {
    if (index >= elf->header.e_shnum)
        return false;
    memcpy(&section->header, elf->data + elf->header.e_shoff + index * sizeof(Elf64_Shdr),
           sizeof(Elf64_Shdr));
    // A cubin's shared memory has a size but no contents, under a type of NVIDIA's own.
    bool in_file = section->header.sh_type != SHT_NOBITS &&
                   holds(elf->size, section->header.sh_offset, section->header.sh_size);
    section->data = in_file ? elf->data + section->header.sh_offset : NULL;
    section->size = in_file ? section->header.sh_size : 0;
    return true;
}

bool elf_section(const ElfFile *elf, size_t index, ElfSection *section) {
    if (!locate(elf, index, section))
        return false;
    section->name = elf_string(elf, elf->header.e_shstrndx, section->header.sh_name);
    return true;
}

const char *elf_string(const ElfFile *elf, size_t table, size_t offset) {
    ElfSection strings;
    bool valid = locate(elf, table, &strings) && offset < strings.size &&
                 memchr(strings.data + offset, 0, strings.size - offset);
    return valid ? (const char *)strings.data + offset : "";
}

bool elf_entry(const ElfSection *section, size_t index, void *entry, size_t size) {
    if (index >= section->size / size)
        return false;
    memcpy(entry, section->data + index * size, size);
    return true;
}
