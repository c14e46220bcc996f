// An AMD card's state, from the files of the amdgpu driver.
#include "base/files.h"
#include "base/memory.h"
#include "search/health/health.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SENSORS = 3 };
// The driver names no cause of throttling here, so a figure this near its limit is taken as one.
static const double near_power_cap = 0.97, near_critical_millidegrees = 2000;

typedef struct {
    char *sensors, *processes; // folders
    char *memory_file;         // in each process's folder; NULL if the card is not in the topology
} Amdgpu;

// The number that follows `key` at the start of a line; NaN when there is none.
static double read_number(const char *folder, const char *file, const char *key) {
    char *path = formatted("%s/%s", folder, file), *line = formatted("\n%s", key), *end = NULL;
    Text content = {0};
    Error ignored;
    text_add(&content, "\n");
    read_file(path, &content, &ignored);
    const char *at = strstr(content.data, line);
    double value = at ? strtod(at + strlen(line), &end) : NAN;
    if (at && end == at + strlen(line))
        value = NAN;
    text_free(&content);
    free(line);
    free(path);
    return value;
}

static Strings entries_of(const char *folder) {
    Strings paths = {0};
    Error ignored;
    list_folder(folder, "", &paths, &ignored);
    return paths;
}

// The topology packs bus, device and function into one number, as PCI does.
static char *find_memory_file(const char *root, const char *bus_id) {
    char *end = NULL;
    unsigned long domain = strtoul(bus_id, &end, 16), location = 0;
    for (const int *shift = (const int[]){8, 3, 0, -1}; *shift >= 0 && *end; shift++)
        location |= strtoul(end + 1, &end, 16) << *shift;
    char *folder = formatted("%s/sys/class/kfd/kfd/topology/nodes", root), *file = NULL;
    Strings nodes = entries_of(folder);
    for (size_t i = 0; !file && i < nodes.count; i++)
        if (read_number(nodes.items[i], "properties", "location_id ") == (double)location &&
            read_number(nodes.items[i], "properties", "domain ") == (double)domain)
            file = formatted("vram_%.0f", read_number(nodes.items[i], "gpu_id", ""));
    strings_free(&nodes);
    free(folder);
    return file;
}

static void *open_amdgpu(const char *bus_id) {
    const char *root = getenv("GFXTUNE_SYSROOT");
    root = root ? root : "";
    char *folder = formatted("%s/sys/bus/pci/devices/%s/hwmon", root, bus_id);
    Strings monitors = entries_of(folder);
    Amdgpu *card = monitors.count ? allocate(1, sizeof *card) : NULL;
    if (card)
        *card = (Amdgpu){duplicate(monitors.items[0]), formatted("%s/sys/class/kfd/kfd/proc", root),
                         find_memory_file(root, bus_id)};
    strings_free(&monitors);
    free(folder);
    return card;
}

static double read_sensor(const Amdgpu *card, int sensor, const char *figure) {
    char *file = formatted("temp%d_%s", sensor, figure);
    double value = read_number(card->sensors, file, "");
    free(file);
    return value;
}

// Every process that starts the runtime has a file for each card; a user holds memory there.
static double count_other_users(const Amdgpu *card) {
    Strings processes = entries_of(card->processes);
    int users = 0;
    for (size_t i = 0; card->memory_file && i < processes.count; i++)
        users += read_number(processes.items[i], card->memory_file, "") >= 16 << 20;
    strings_free(&processes);
    return users ? (double)(users - 1) : NAN;
}

static void read_amdgpu(void *state, CardReading *reading) {
    const Amdgpu *card = state;
    reading->clock_mhz = round(read_number(card->sensors, "freq1_input", "") / 1e6);
    reading->memory_clock_mhz = round(read_number(card->sensors, "freq2_input", "") / 1e6);
    reading->other_users = count_other_users(card);

    double headroom = NAN;
    for (int sensor = 1; sensor <= SENSORS; sensor++) {
        double temperature = read_sensor(card, sensor, "input");
        reading->temperature_c = fmax(reading->temperature_c, round(temperature / 1e3));
        headroom = fmin(headroom, read_sensor(card, sensor, "crit") - temperature);
    }
    double power = fmax(read_number(card->sensors, "power1_average", ""),
                        read_number(card->sensors, "power1_input", ""));
    double cap = read_number(card->sensors, "power1_cap", "");
    reading->knows_throttling = !isnan(headroom) || !isnan(power / cap);
    if (cap > 0 && power >= near_power_cap * cap)
        reading_add_throttling(reading, "power");
    if (headroom <= near_critical_millidegrees)
        reading_add_throttling(reading, "thermal");
}

static void close_amdgpu(void *state) {
    Amdgpu *card = state;
    free(card->sensors);
    free(card->processes);
    free(card->memory_file);
    free(card);
}

const HealthSource amdgpu_source = {"hip", open_amdgpu, read_amdgpu, close_amdgpu};
