#include "device/pci.h"

#include "base/files.h"

static const char CARDS[] = "/sys/bus/pci/devices";

// Partitions after the first appear as further PCI functions, which have no folder.
const char *pci_folder(const char *pci_id) {
    return intern_printf("%s/%.*s.0", CARDS, (int)strcspn(pci_id, "."), pci_id);
}

bool pci_has_gpu(const char *vendor) {
    static const char DISPLAY[] = "0x03", ACCELERATOR[] = "0x12";
    g_autoptr(GPtrArray) cards = folder_list(CARDS);
    FOR_EACH (const char, card, cards) {
        const char *class = file_read_line(path_join(CARDS, card, "class"));
        if (class && (g_str_has_prefix(class, DISPLAY) || g_str_has_prefix(class, ACCELERATOR)) &&
            file_read_line(path_join(CARDS, card, "vendor")) == intern(vendor))
            return true;
    }
    return false;
}
