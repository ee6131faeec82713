#include "cli/commands.h"
#include "execute/probe.h"

#include <stdio.h>

static void print_device(const DeviceFacts *device, bool is_default) {
    g_autofree char *memory =
        g_format_size_full((guint64)device->memory_bytes, G_FORMAT_SIZE_IEC_UNITS);
    printf("%-7s %s, %s, %s", intern_printf("%s:%d", device->kind, (int)device->index),
           device->model, device->arch, memory);
    if (device->driver)
        printf(", driver %s", device->driver);
    printf(", %s%s\n", device->runtime, is_default ? "  (auto)" : "");
}

static ExitCode devices(const Options *options G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    bool none_yet = true, one_is_broken = false;
    for (const DeviceKind *kind = DEVICE_KINDS; kind->name; kind++) {
        g_autoptr(GError) absence = NULL;
        g_autoptr(GPtrArray) found = probe_kind(kind->name, NULL, &absence);
        if (!found) {
            printf("%-7s not found: %s\n", kind->name, absence->message);
            one_is_broken |= gpu_is_expected(kind);
            continue;
        }
        FOR_EACH (DeviceFacts, device, found) {
            print_device(device, none_yet && (kind_is_gpu(kind->name) || !one_is_broken));
            none_yet = false;
        }
    }
    return EXIT_PASSED;
}

const Command DEVICES_COMMAND = {"devices",
                                 "",
                                 "Show the devices that were found, and why the others were not.",
                                 (const char *const[]){NULL},
                                 "  perfsweep devices\n",
                                 0,
                                 0,
                                 devices};
