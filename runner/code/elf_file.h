// A bounds-checked view of a 64-bit little-endian ELF file, which all three devices' code is.
#pragma once

#include "base/base.h"

#include <elf.h>

typedef struct {
    const guint8 *data;
    size_t size;
    Elf64_Ehdr header;
} ElfFile;

typedef struct {
    const char *name;
    Elf64_Shdr header;
    const guint8 *data; // NULL for a section with no contents in the file
    size_t size;
} ElfSection;

// Looks inside a clang offload bundle too. False for anything that is not such a file.
bool elf_open(ElfFile *elf, GBytes *bytes);

// False past the last section.
bool elf_section(const ElfFile *elf, size_t index, ElfSection *section);

// A string of the table in section `table`; empty if it is out of bounds.
const char *elf_string(const ElfFile *elf, size_t table, size_t offset);

// Copies entry `index` of a section that is an array. False past its end.
bool elf_entry(const ElfSection *section, size_t index, void *entry, size_t size);
