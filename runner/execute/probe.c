#include "execute/probe.h"

#include "base/text.h"
#include "device/pci.h"
#include "worker/worker.h"

static const double PROBE_TIMEOUT_S = 120;

GPtrArray *probe_kind(const char *kind, Child **worker, GError **error) {
    if (!device_kind_is_built(device_kind_named(kind), error))
        return NULL;
    g_autoptr(Child) child = child_start(WORKER_ROLE, NULL, error);
    if (!child)
        return NULL;
    g_autoptr(json_object) request = child_request("list");
    json_set_text(request, "kind", kind);
    child_send(child, request);
    ChildFault fault;
    g_autoptr(json_object) reply = child_receive(child, PROBE_TIMEOUT_S, &fault);
    if (!reply || json_get(reply, "error")) {
        g_autofree char *output = child_output(child);
        fail(error, "%s",
             reply ? json_get_text(reply, "error")
                   : intern_printf("the runtime %s: %s", fault.how, text_error_line(output)));
        return NULL;
    }
    GPtrArray *devices = g_ptr_array_new_with_free_func(g_free);
    json_object *listed = json_get(reply, "devices");
    for (size_t i = 0; i < json_length(listed); i++) {
        g_ptr_array_add(devices, g_new0(DeviceFacts, 1));
        fields_from_json(DEVICE_FACTS_FIELDS, devices->pdata[i], json_at(listed, i));
    }
    if (worker)
        *worker = g_steal_pointer(&child);
    return devices;
}

// Gives a NULL kind for `auto`.
static bool parse_kind(const char *option, const DeviceKind **kind, GError **error) {
    *kind = option ? device_kind_named(intern_until(option, ":")) : NULL;
    return *kind || !option || g_str_equal(option, "auto") ||
           fail(error, "--device %s: use auto, cpu, hip, cuda, or numbers too, as in hip:0,1",
                option);
}

static GPtrArray *pick(const DeviceKind *kind, const char *numbers, Child **worker,
                       GError **error) {
    g_autoptr(GPtrArray) devices = probe_kind(kind->name, worker, error);
    g_autoptr(GPtrArray) picked = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) words = g_strsplit(*numbers ? numbers : ",", ",", -1);
    for (char **word = words; devices && *word && !*error; word++) {
        guint64 index;
        if (!g_ascii_string_to_unsigned(*word, 10, 0, devices->len - 1, &index, NULL))
            fail(error, "this machine has %s of that kind, numbered from 0",
                 text_count(devices->len, "device"));
        else if (picked->len && ((DeviceFacts *)devices->pdata[index])->model !=
                                    ((DeviceFacts *)picked->pdata[0])->model)
            fail(error, "they are of different models, which have different baselines; give each "
                        "its own run");
        else
            g_ptr_array_add(picked, g_memdup2(devices->pdata[index], sizeof(DeviceFacts)));
    }
    return *error ? NULL : g_steal_pointer(&picked);
}

bool gpu_is_expected(const DeviceKind *kind) {
    return kind->pci_vendor && device_kind_is_built(kind, NULL) && pci_has_gpu(kind->pci_vendor);
}

// Falling back from a GPU that does not work would let a gate pass on the cpu's times.
static GPtrArray *pick_first_kind(Child **worker, GError **error) {
    const char *broken = NULL;
    const DeviceKind *kind = DEVICE_KINDS;
    for (; kind_is_gpu(kind->name); kind++) {
        g_autoptr(GError) absence = NULL;
        GPtrArray *found = pick(kind, "0", worker, &absence);
        if (found)
            return found;
        if (gpu_is_expected(kind))
            broken = intern_printf("%s fails: %s", kind->name, absence->message);
    }
    if (!broken)
        return pick(kind, "0", worker, error);
    fail(error, "this machine has a GPU, but %s. Mend that, or use --device cpu", broken);
    return NULL;
}

static GPtrArray *probe_devices(const char *option, Child **worker, GError **error) {
    const DeviceKind *kind;
    if (!parse_kind(option, &kind, error))
        return NULL;
    const char *numbers = option && strchr(option, ':') ? strchr(option, ':') + 1 : "0";
    GPtrArray *found = kind ? pick(kind, numbers, worker, error) : pick_first_kind(worker, error);
    if (!found)
        g_prefix_error(error, "--device %s cannot be used (see perfsweep devices): ",
                       option ? option : "auto");
    return found;
}

static bool describe_absent_device(const char *option, const char *arch, DeviceFacts *device,
                                   GError **error) {
    const DeviceKind *kind, *implied = DEVICE_KINDS;
    if (!parse_kind(option, &kind, error))
        return false;
    if (option && strchr(option, ':'))
        return fail(
            error,
            "--arch stands for a device that need not be here, so --device %s takes no numbers",
            option);
    while (implied->arch_prefix && !g_str_has_prefix(arch, implied->arch_prefix))
        implied++;
    // HIP also runs on NVIDIA's architectures.
    if (kind && kind != implied && !(g_str_equal(kind->name, "hip") && implied->arch_prefix))
        return fail(error,
                    "--arch %s is not an architecture of %s; use one such as gfx90a for hip, sm_90 "
                    "for cuda or x86-64-v3 for cpu",
                    arch, kind->name);
    *device = (DeviceFacts){.kind = intern(kind ? kind->name : implied->name),
                            .arch = intern(arch),
                            .model = intern(arch)};
    return true;
}

GPtrArray *choose_devices(const Settings *settings, Child **worker, GError **error) {
    const char *modules = g_getenv("PERFSWEEP_MODULES");
    if (modules && *modules && !g_file_test(modules, G_FILE_TEST_IS_DIR)) {
        fail(error, "PERFSWEEP_MODULES is %s, which is not a folder; correct it or unset it",
             modules);
        return NULL;
    }
    if (!settings->arch)
        return probe_devices(settings->device, worker, error);
    g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(devices, g_new0(DeviceFacts, 1));
    return describe_absent_device(settings->device, settings->arch, devices->pdata[0], error)
               ? g_steal_pointer(&devices)
               : NULL;
}
