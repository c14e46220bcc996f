#include "backend/devices.h"

#include "backend/arch.h"
#include "backend/runtime.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/module.h"
#include "base/number.h"

#include <stdlib.h>
#include <string.h>

extern const Backend cpu_backend;

const char *const backend_names[] = {"hip", "cuda", "cpu", NULL};

typedef struct {
    const char *backend, *pci_vendor, *node;
} GpuMaker;

static const GpuMaker makers[] = {
    {"hip", "0x1002", "/dev/kfd"},
    {"cuda", "0x10de", "/dev/nvidiactl"},
};

const Backend *backend_load(const char *name, Error *error) {
    if (equal(name, "cpu"))
        return &cpu_backend;
    return equal(name, "hip") ? runtime_load_hip_module(error) : module_load(name, error);
}

int device_count(const char *backend, Error *error) {
    const Backend *loaded = backend_load(backend, error);
    return loaded ? loaded->device_count(error) : 0;
}

static void correct_from_arch_table(Device *device) {
    device->arch[strcspn(device->arch, ":")] = '\0';
    if (!device->name[0]) // as with a card that is newer than libdrm's list of names
        COPY_STRING(device->name, device->arch);
    if (!device_is_cpu(device))
        arch_warn_if_unfamiliar(device->arch);
    const Arch *arch = arch_find(device->arch);
    if (!arch)
        return;
    device->cache_bytes = larger(device->cache_bytes, (int64_t)arch->cache_mib << 20);
    const char *pair_mode = getenv("GPU_ENABLE_WGP_MODE");
    if (arch->counts_cu_pairs && !(pair_mode && equal(pair_mode, "0")))
        device->cu_count *= 2;
}

bool device_describe(const char *backend, int ordinal, Device *device, Error *error) {
    int count = device_count(backend, error);
    if (count == 0)
        return fail_within(error, "the %s backend has no device", backend);
    if (ordinal >= count)
        return fail(error, EXIT_USAGE, "there is no %s device %d: the last is %d", backend, ordinal,
                    count - 1);
    *device = (Device){.ordinal = ordinal};
    COPY_STRING(device->backend, backend);
    if (!backend_load(backend, error)->describe(ordinal, device, error))
        return false;
    correct_from_arch_table(device);
    return true;
}

char *system_path(const char *path) {
    const char *root = getenv("GFXTUNE_SYSROOT");
    return formatted("%s%s", root ? root : "", path);
}

static bool attribute_starts_with(const char *folder, const char *attribute, const char *start) {
    char *path = formatted("%s/%s", folder, attribute);
    Text content = {0};
    Error ignored;
    bool matches = read_file(path, &content, &ignored) && starts_with(text_string(&content), start);
    text_free(&content);
    free(path);
    return matches;
}

// The PCI bus shows a card even when its driver did not load, as after a kernel upgrade.
static bool find_on_pci_bus(const GpuMaker *maker, Text *evidence) {
    static const char display_class[] = "0x03", accelerator_class[] = "0x12";
    char *bus = system_path("/sys/bus/pci/devices");
    Strings slots = {0};
    Error ignored;
    list_folder(bus, "", &slots, &ignored);
    bool found = false;
    for (size_t i = 0; !found && i < slots.count; i++) {
        const char *slot = slots.items[i];
        found = attribute_starts_with(slot, "vendor", maker->pci_vendor) &&
                (attribute_starts_with(slot, "class", display_class) ||
                 attribute_starts_with(slot, "class", accelerator_class));
        if (found)
            text_printf(evidence, "PCI device %s", file_name(slot));
    }
    strings_free(&slots);
    free(bus);
    return found;
}

bool hardware_present(const char *backend, Text *evidence) {
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        if (!equal(makers[i].backend, backend))
            continue;
        char *node = system_path(makers[i].node);
        bool has_node = file_exists(node);
        free(node);
        if (has_node)
            text_add(evidence, makers[i].node);
        return has_node || find_on_pci_bus(&makers[i], evidence);
    }
    return false;
}

bool device_choose(const char *backend, int ordinal, Device *device, Error *error) {
    if (!equal(backend, "auto"))
        return device_describe(backend, ordinal, device, error);
    bool broken = false;
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        Error cause;
        if (device_count(makers[i].backend, &cause) > 0)
            return device_describe(makers[i].backend, ordinal, device, error);
        Text evidence = {0};
        if (hardware_present(makers[i].backend, &evidence)) {
            if (!broken)
                error_set(error, EXIT_MACHINE, "%s", "");
            error_append(error, "a GPU is present (%s) but the %s backend cannot use it: %s\n",
                         text_string(&evidence), makers[i].backend, cause.text);
            broken = true;
        }
        text_free(&evidence);
    }
    if (broken)
        error_append(error, "To tune the CPU instead, give --backend cpu.");
    return !broken && device_describe("cpu", ordinal, device, error);
}
