#include "launch/side/private_code.h"

#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Of a page's entry in /proc/self/pagemap.
static const uint64_t PRESENT = 1ULL << 63, OF_FILE = 1ULL << 61;
enum { ENTRIES_AT_ONCE = 512 };

// Writing to a page makes Linux copy it. A large library's unused pages are left alone.
static void copy_used_pages(int page_map, char *start, size_t pages, size_t page_bytes) {
    uint64_t entries[ENTRIES_AT_ONCE];
    for (size_t page = 0; page < pages; page++) {
        volatile char *byte = start + page * page_bytes;
        off_t place = (off_t)((uintptr_t)byte / page_bytes * sizeof *entries);
        if (page % ENTRIES_AT_ONCE == 0 &&
            pread(page_map, entries, sizeof entries, place) != sizeof entries)
            return;
        if ((entries[page % ENTRIES_AT_ONCE] & (PRESENT | OF_FILE)) == (PRESENT | OF_FILE))
            *byte = *byte;
    }
}

// Not the program, libc or a kernel's own module, which is a fresh copy already.
static bool is_loaded_library(const struct dl_phdr_info *library) {
    const char *path = library->dlpi_name;
    return *path == '/' && strncmp(path, "/proc/", strlen("/proc/")) != 0 &&
           !strstr(path, "/libc.so") && !strstr(path, "/ld-linux");
}

static int copy_library(struct dl_phdr_info *library, size_t size, void *page_map) {
    (void)size;
    size_t page_bytes = (size_t)getpagesize();
    for (int i = 0; i < library->dlpi_phnum && is_loaded_library(library); i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || segment->p_flags != (PF_R | PF_X))
            continue;
        uintptr_t first = library->dlpi_addr + segment->p_vaddr;
        char *start = (char *)(first - first % page_bytes); // NOLINT(performance-no-int-to-ptr)
        size_t pages = (first % page_bytes + segment->p_memsz + page_bytes - 1) / page_bytes;
        if (mprotect(start, pages * page_bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
            continue;
        copy_used_pages(*(int *)page_map, start, pages, page_bytes);
        mprotect(start, pages * page_bytes, PROT_READ | PROT_EXEC);
    }
    return 0;
}

void make_code_private(void) {
    int page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (page_map < 0)
        return;
    dl_iterate_phdr(copy_library, &page_map);
    close(page_map);
}
