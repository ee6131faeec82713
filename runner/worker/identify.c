#include "worker/identify.h"

#include "base/files.h"
#include "device/pci.h"

#include <sys/utsname.h>

// A driver that ships inside Linux has no version of its own.
static const char *driver_version(const char *module) {
    struct utsname system;
    const char *version = file_read_line(intern_printf("/sys/module/%s/version", module));
    if (!version && uname(&system) == 0)
        version = intern_printf("of Linux %s", system.release);
    return intern_printf("%s %s", module, version ? version : "");
}

static const char *gpu_model(const DeviceInfo *info, const char *name, const char *pci_id) {
    g_autoptr(GString) model = g_string_new(NULL);
    g_string_printf(model, "%s (%d CUs", name, info->compute_units);
    const char *const partitions[] = {"current_compute_partition", "current_memory_partition"};
    for (size_t i = 0; i < G_N_ELEMENTS(partitions); i++) {
        const char *mode = file_read_line(path_join(pci_folder(pci_id), partitions[i]));
        if (mode)
            g_string_append_printf(model, ", %s", mode);
    }
    return intern_printf("%s)", model->str);
}

// Consumer cards all report one UUID, so the host and the slot count too.
static const char *unit_id(const DeviceInfo *info) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, info->uuid, sizeof info->uuid);
    if (g_strcmp0(info->kernel_module, "nvidia") != 0) {
        digest_add(checksum, g_get_host_name());
        digest_add(checksum, info->pci_id);
    }
    return intern_printf("%.12s", digest_finish(checksum));
}

DeviceFacts identify_device(const char *kind, int index, const DeviceInfo *info) {
    const char *name = intern(*info->name ? info->name : info->arch);
    const char *pci_id = intern_take(g_ascii_strdown(info->pci_id, -1));
    return (DeviceFacts){
        .kind = kind,
        .index = index,
        .name = name,
        .arch = intern(info->arch),
        .model = kind_is_gpu(kind) ? gpu_model(info, name, pci_id) : name,
        .unit = unit_id(info),
        .driver = info->kernel_module ? driver_version(info->kernel_module) : NULL,
        .runtime = intern(info->runtime),
        .pci_id = pci_id,
        .compute_units = info->compute_units,
        .wave_size = info->wave_size,
        .clock_mhz = info->clock_mhz,
        .memory_bytes = (gint64)info->memory_bytes,
        .cache_bytes = (gint64)info->cache_bytes,
        .shared_bytes = (gint64)info->shared_bytes,
    };
}
