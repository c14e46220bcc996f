// gfxtune devices
#include "backend/devices.h"

#include "cli/command.h"

static void add_absence(Table *table, const char *backend, const Error *cause) {
    Text evidence = {0}, reason = {0};
    if (hardware_present(backend, &evidence))
        text_printf(&reason, "a GPU is present (%s) but cannot be used: ", evidence.data);
    text_add(&reason, cause->text);
    table_text(table, "backend", backend);
    table_boolean(table, "usable", false);
    table_text(table, "reason", reason.data);
    table_end_row(table);
    text_free(&reason);
    text_free(&evidence);
}

static void add_device(Table *table, const Device *device) {
    table_text(table, "backend", device->backend);
    table_boolean(table, "usable", true);
    table_integer(table, "device", device->ordinal);
    table_text(table, "arch", device->arch);
    table_integer(table, "cu_count", device->cu_count);
    table_text(table, "device_name", device->name);
    table_integer(table, "memory_mib", device->memory_bytes >> 20);
    table_integer(table, "cache_mib", device->cache_bytes >> 20);
    table_text(table, "driver", device->driver[0] ? device->driver : NULL);
    table_end_row(table);
}

static bool list_devices(const Strings *operands, Error *error) {
    (void)operands;
    Table *table = output_table(
        "backend usable device arch cu_count device_name memory_mib cache_mib driver reason");
    for (const char *const *backend = backend_names; *backend; backend++) {
        int count = device_count(*backend, error);
        if (count == 0)
            add_absence(table, *backend, error);
        for (int ordinal = 0; ordinal < count; ordinal++) {
            Device device;
            if (device_describe(*backend, ordinal, &device, error))
                add_device(table, &device);
            else
                add_absence(table, *backend, error);
        }
    }
    table_end(table);
    return true;
}

const Command devices_command = {
    "devices",       "",          "what was found, and why a backend did not load", OPERANDS_NONE,
    {table_options}, list_devices};
