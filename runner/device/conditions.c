#include "device/conditions.h"

#include "base/files.h"
#include "device/pci.h"

#include <gmodule.h>
#include <time.h>

const char *const CONDITION_NAMES[] = {"",
                                       "shared",
                                       "throttled (heat)",
                                       "throttled (heat); shared",
                                       "throttled (power)",
                                       "throttled (power); shared",
                                       "throttled (hardware)",
                                       "throttled (hardware); shared",
                                       NULL};

enum { POWER = 1, HEAT = 2, HARDWARE = 4, SHARED = 8 };
enum { POLL_MICROSECONDS = 50000 };

// A thread that was kept off its core for this share of a timing had company.
static const double WAITING_SHARE = 0.1;

struct ConditionWatch {
    DeviceInfo device;
    guint now, seen;
    double start_s, waited_s;
    guint64 heat_events;
};

static gint own_processes = 1;

void conditions_count_own_processes(int more) {
    g_atomic_int_add(&own_processes, more);
}

static guint64 read_number(const char *path, int field) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    char *at = text;
    guint64 number = 0;
    for (int i = 0; i <= field; i++)
        number = g_ascii_strtoull(at, &at, 10);
    return number;
}

static void publish(ConditionWatch *watch, guint state) {
    g_atomic_int_set(&watch->now, state);
    g_atomic_int_or(&watch->seen, state);
    g_usleep(POLL_MICROSECONDS);
}

// NVML ships with the driver and its header does not, so the calls are declared here.
static void *watch_nvidia(void *context) {
    enum {
        SOFTWARE_POWER_CAP = 0x4,
        HARDWARE_SLOWDOWN = 0x8,
        THERMAL_SLOWDOWNS = 0x60,
        POWER_BRAKE = 0x80,
        INSUFFICIENT_SIZE = 7
    };
    ConditionWatch *watch = context;
    int (*start)(void);
    int (*find)(const char *pci_id, void **device);
    int (*reasons_of)(void *device, unsigned long long *reasons);
    int (*processes_of)(void *device, unsigned *count, void *processes);
    int (*mig_mode_of)(void *device, unsigned *current, unsigned *pending);
    void *device;
    GModule *library = g_module_open("libnvidia-ml.so.1", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
    if (!library || !g_module_symbol(library, "nvmlInit_v2", (void **)&start) ||
        !g_module_symbol(library, "nvmlDeviceGetHandleByPciBusId_v2", (void **)&find) ||
        !g_module_symbol(library, "nvmlDeviceGetCurrentClocksThrottleReasons",
                         (void **)&reasons_of) ||
        !g_module_symbol(library, "nvmlDeviceGetComputeRunningProcesses_v3",
                         (void **)&processes_of) ||
        !g_module_symbol(library, "nvmlDeviceGetMigMode", (void **)&mig_mode_of) || start() != 0 ||
        find(watch->device.pci_id, &device) != 0)
        return NULL;
    // Under MIG the card's processes are those of all its slices.
    unsigned mig, pending;
    bool is_sliced = mig_mode_of(device, &mig, &pending) == 0 && mig;
    for (;;) {
        unsigned long long reasons;
        unsigned count = 0;
        reasons = reasons_of(device, &reasons) == 0 ? reasons : 0;
        // With no room for a list, the call says how long it would be.
        count = !is_sliced && processes_of(device, &count, NULL) == INSUFFICIENT_SIZE ? count : 0;
        publish(watch, (reasons & (SOFTWARE_POWER_CAP | POWER_BRAKE) ? POWER : 0) |
                           (reasons & THERMAL_SLOWDOWNS ? HEAT : 0) |
                           (reasons & HARDWARE_SLOWDOWN ? HARDWARE : 0) |
                           ((int)count > g_atomic_int_get(&own_processes) ? SHARED : 0));
    }
}

// The compute driver numbers each GPU in the topology node that has its place on the bus.
static guint64 amd_gpu_id(const char *pci_id) {
    static const char NODES[] = "/sys/class/kfd/kfd/topology/nodes";
    g_auto(GStrv) parts = g_strsplit_set(pci_id, ":.", 4);
    if (g_strv_length(parts) != 4)
        return 0;
    guint64 numbers[4];
    for (int i = 0; i < 4; i++)
        numbers[i] = g_ascii_strtoull(parts[i], NULL, 16);
    const char *location =
        intern_printf("\nlocation_id %" G_GUINT64_FORMAT "\ndomain %" G_GUINT64_FORMAT "\n",
                      numbers[1] << 8 | numbers[2] << 3 | numbers[3], numbers[0]);
    g_autoptr(GPtrArray) nodes = folder_list(NODES);
    FOR_EACH (const char, node, nodes) {
        g_autofree char *properties = NULL;
        if (g_file_get_contents(path_join(NODES, node, "properties"), &properties, NULL, NULL) &&
            strstr(properties, location))
            return read_number(path_join(NODES, node, "gpu_id"), 0);
    }
    return 0;
}

G_NORETURN static void *watch_amd(void *context) {
    static const char PROCESSES[] = "/sys/class/kfd/kfd/proc";
    ConditionWatch *watch = context;
    const char *pci_id = intern_take(g_ascii_strdown(watch->device.pci_id, -1)),
               *sensors = path_join(pci_folder(pci_id), "hwmon");
    g_autoptr(GPtrArray) names = folder_list(sensors);
    sensors = names->len ? path_join(sensors, names->pdata[0]) : sensors;
    const char *memory = intern_printf("vram_%" G_GUINT64_FORMAT, amd_gpu_id(pci_id));
    for (;;) {
        guint64 cap = read_number(path_join(sensors, "power1_cap"), 0),
                limit = read_number(path_join(sensors, "temp2_crit"), 0);
        guint64 power = MAX(read_number(path_join(sensors, "power1_average"), 0),
                            read_number(path_join(sensors, "power1_input"), 0));
        g_autoptr(GPtrArray) processes = folder_list(PROCESSES);
        int users = 0;
        FOR_EACH (const char, process, processes)
            users += read_number(path_join(PROCESSES, process, memory), 0) > 0;
        publish(
            watch,
            (cap && power >= cap / 100 * 99 ? POWER : 0) |
                (users > g_atomic_int_get(&own_processes) ? SHARED : 0) |
                (limit && read_number(path_join(sensors, "temp2_input"), 0) >= limit ? HEAT : 0));
    }
}

ConditionWatch *conditions_watch(const DeviceInfo *device) {
    ConditionWatch *watch = g_memdup2(&(ConditionWatch){.device = *device}, sizeof(ConditionWatch));
    if (device->kernel_module)
        g_thread_unref(g_thread_new(
            "conditions", g_str_equal(device->kernel_module, "nvidia") ? watch_nvidia : watch_amd,
            watch));
    return watch;
}

static double cpu_waited_s(void) {
    return (double)read_number("/proc/thread-self/schedstat", 1) / 1e9;
}

static guint64 cpu_heat_events(void) {
    return read_number("/sys/devices/system/cpu/cpu0/thermal_throttle/package_throttle_count", 0);
}

void conditions_reset(ConditionWatch *watch) {
    g_atomic_int_set(&watch->seen, g_atomic_int_get(&watch->now));
    if (!watch->device.kernel_module) {
        watch->start_s = seconds_now();
        watch->waited_s = cpu_waited_s();
        watch->heat_events = cpu_heat_events();
    }
}

double conditions_waited_s(const ConditionWatch *watch) {
    return watch->device.kernel_module ? 0 : cpu_waited_s() - watch->waited_s;
}

Conditions conditions_seen(ConditionWatch *watch, double waited_s) {
    guint seen = g_atomic_int_get(&watch->seen);
    bool is_cpu = !watch->device.kernel_module;
    if (is_cpu && waited_s > WAITING_SHARE * (seconds_now() - watch->start_s))
        seen |= SHARED;
    if (is_cpu && cpu_heat_events() != watch->heat_events)
        seen |= HEAT;
    Conditions sharing = seen & SHARED ? CONDITION_SHARED : CONDITION_NONE;
    if (seen & HEAT)
        return sharing | THROTTLED_BY_HEAT;
    if (seen & POWER)
        return sharing | THROTTLED_BY_POWER;
    return seen & HARDWARE ? sharing | THROTTLED_BY_HARDWARE : sharing;
}
