// What Linux says of the cards on the PCI bus, with or without their drivers.
#pragma once

#include "base/base.h"

// The card's folder in /sys, for any of its partitions.
const char *pci_folder(const char *pci_id);
// Whether the machine has a GPU or an accelerator of that vendor, such as "0x10de".
bool pci_has_gpu(const char *vendor);
