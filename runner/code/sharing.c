#include "code/sharing.h"

#include "base/names.h"
#include "code/code_object.h"
#include "code/elf_file.h"

#include <dlfcn.h>

// The functions of <fenv.h> are no harm either, since each module keeps its own mode.
static bool is_of_libm(const char *name) {
    Dl_info origin;
    void *function = dlsym(RTLD_DEFAULT, name);
    return function && dladdr(function, &origin) && strstr(origin.dli_fname, "/libm.so");
}

static bool keeps_no_state(const char *name) {
    static const char *const FUNCTIONS[] = {
        "memcpy", "memmove", "memset", "memcmp", "strlen", "strcmp", "atof", "atoi", "strtod",
        "strtol", "getenv", "clock_gettime", "abort", "__assert_fail", "__memcpy_chk",
        "__memmove_chk", "__memset_chk",
        // What compilers add of their own accord.
        "__stack_chk_fail", "__cxa_finalize", "__gmon_start__", "_ITM_registerTMCloneTable",
        "_ITM_deregisterTMCloneTable", NULL};
    static const char VECTOR_MATH[] = "_ZGV";
    return g_strv_contains(FUNCTIONS, name) || g_str_has_prefix(name, VECTOR_MATH) ||
           is_of_libm(name);
}

static bool symbol_can_share(const Elf64_Sym *symbol, const char *name) {
    if (!*name)
        return true;
    if (symbol->st_shndx == SHN_UNDEF)
        return keeps_no_state(name);
    // A process has one copy of a unique symbol, and takes a function of perfsweep's own libraries
    // in place of the kernel's.
    return ELF64_ST_BIND(symbol->st_info) != STB_GNU_UNIQUE && !dlsym(RTLD_DEFAULT, name);
}

bool code_can_share_a_process(GBytes *code) {
    ElfFile elf;
    ElfSection section;
    Elf64_Sym symbol;
    if (!elf_open(&elf, code) || !code_is_self_contained(code))
        return false;
    bool has_symbols = false;
    for (size_t i = 0; elf_section(&elf, i, &section); i++) {
        if (section.header.sh_type != SHT_DYNSYM)
            continue;
        has_symbols = true;
        for (size_t j = 0; elf_entry(&section, j, &symbol, sizeof symbol); j++)
            if (!symbol_can_share(&symbol,
                                  elf_string(&elf, section.header.sh_link, symbol.st_name)))
                return false;
    }
    return has_symbols;
}
