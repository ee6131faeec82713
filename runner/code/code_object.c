#include "code/code_object.h"

#include "base/names.h"
#include "code/elf_file.h"

static bool starts_with_any(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(text, *prefixes))
            return true;
    return false;
}

static bool affects_execution(const ElfFile *elf, const ElfSection *section) {
    static const char *const NOTES[] = {
        ".comment", ".note.gnu.build-id", ".note.nv.tkinfo", ".symtab", ".strtab", ".shstrtab",
        NULL};
    // These hold the name __hip_cuid_*, which differs from one compilation to the next.
    static const char *const AMD_SYMBOLS[] = {".dynsym", ".dynstr", ".hash", ".gnu.hash", NULL};
    const char *name = section->name;
    bool is_debug =
        !g_str_has_prefix(name, ".text") && (strstr(name, ".debug_") || strstr(name, ".nv_debug"));
    return !is_debug && !starts_with_any(name, NOTES) &&
           !(elf->header.e_machine == EM_AMDGPU && starts_with_any(name, AMD_SYMBOLS));
}

const char *code_digest(GBytes *code) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    ElfFile elf;
    ElfSection section;
    if (!elf_open(&elf, code)) {
        g_checksum_update(checksum, g_bytes_get_data(code, NULL), (gssize)g_bytes_get_size(code));
        return digest_finish(checksum);
    }
    g_checksum_update(checksum, (const guchar *)&elf.header.e_flags, sizeof elf.header.e_flags);
    for (size_t i = 1; elf_section(&elf, i, &section); i++) {
        if (!affects_execution(&elf, &section))
            continue;
        digest_add(checksum, section.name);
        g_checksum_update(checksum, (const guchar *)&section.header.sh_size,
                          sizeof section.header.sh_size);
        g_checksum_update(checksum, section.data, (gssize)section.size);
    }
    return digest_finish(checksum);
}

bool is_runtime_library(const char *name) {
    return starts_with_any(name, TEXTS("libc.so", "libm.so", "libmvec.so", "libdl.so", "librt.so",
                                       "libpthread.so", "libgcc_s.so", "libstdc++.so", "libgomp.so",
                                       "libomp.so", "libatomic.so", "ld-linux"));
}

bool code_is_self_contained(GBytes *code) {
    ElfFile elf;
    ElfSection section;
    Elf64_Dyn entry;
    if (!elf_open(&elf, code))
        return true;
    for (size_t i = 0; elf_section(&elf, i, &section); i++)
        for (size_t j = 0;
             section.header.sh_type == SHT_DYNAMIC && elf_entry(&section, j, &entry, sizeof entry);
             j++)
            if (entry.d_tag == DT_NEEDED &&
                !is_runtime_library(elf_string(&elf, section.header.sh_link, entry.d_un.d_val)))
                return false;
    return true;
}
