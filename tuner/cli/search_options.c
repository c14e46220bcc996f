#include "cli/search_options.h"

#include "backend/arch.h"
#include "backend/devices.h"
#include "base/files.h"
#include "base/process.h"
#include "base/progress.h"
#include "cli/database_options.h"

static struct {
    const char *backend, *library_path, *providers, *search, *cache, *retune, *tag;
    int64_t device, seed;
    Strings kernels, instances;
    double timeout;
} given;

const Option device_options[] = {
    {"--backend", "auto|hip|cuda|cpu", OPTION_CHOICE, &given.backend, "auto",
     "auto takes a GPU, or the CPU if there is none"},
    {"--devices", "N", OPTION_INTEGER, &given.device, "0",
     "the device, as `gfxtune devices` numbers it"},
    {"--library-path", "DIR", OPTION_TEXT, &given.library_path, NULL,
     "look here first for vendor libraries"},
    {0},
};

const Option instance_options[] = {
    {"--kernels", "DIR", OPTION_LIST, &given.kernels, NULL,
     "add the families described in DIR; may be repeated"},
    {"--instances", "GLOB", OPTION_LIST, &given.instances, NULL,
     "only instances whose names match; may be repeated"},
    {"--providers", "LIST", OPTION_TEXT, &given.providers, NULL,
     "only these providers, joined by commas, such as gfxtune,user"},
    {0},
};

const Option tuning_options[] = {
    {"--search", "race|full", OPTION_CHOICE, &given.search, "race",
     "race repeats only instances that could win; full repeats all"},
    {"--cache", "cold|hot", OPTION_CHOICE, &given.cache, "cold",
     "whether timed launches may find their data in the cache"},
    {"--timeout", "SECONDS", OPTION_SECONDS, &given.timeout, NULL,
     "for one launch (default: 60, and more for large problems)"},
    {"--retune", "all", OPTION_CHOICE, &given.retune, NULL, "measure finished problems again"},
    {"--seed", "N", OPTION_INTEGER, &given.seed, "123", "of the inputs"},
    {"--tag", "TEXT", OPTION_TEXT, &given.tag, NULL, "a label for the run"},
    {0},
};

const char *run_tag(void) {
    return given.tag;
}

static bool is_given_as(const char *option, const char *value) {
    return option && equal(option, value);
}

static SearchSettings settings_from_options(void) {
    SearchSettings settings = {.full = is_given_as(given.search, "full"),
                               .hot = is_given_as(given.cache, "hot"),
                               .retune = given.retune != NULL,
                               .init = GFXTUNE_INIT_DECIMAL,
                               .seed = given.seed};
    for (size_t i = 0; i < given.instances.count; i++)
        strings_add_split(&settings.instances, given.instances.items[i], ',');
    return settings;
}

static bool choose_device(Device *device, Error *error) {
    if (!device_choose(given.backend, (int)given.device, device, error))
        return false;
    bool fell_back = device_is_cpu(device) && equal(given.backend, "auto");
    note("gfxtune: %s %s (%s, %d %s)", fell_back ? "no GPU was found, so using the CPU:" : "using",
         device->name, device->arch, device->cu_count, device_is_cpu(device) ? "threads" : "CUs");
    return true;
}

bool search_from_options(Search *search, const char *arch, WorkerRole role, Error *error) {
    *search = (Search){
        .settings = settings_from_options(),
        .runner = {.setup = {.kernel_folders = &given.kernels, .library_path = given.library_path},
                   .role = role,
                   .timeout_seconds = given.timeout},
    };
    if (given.library_path && !file_exists(given.library_path))
        return fail(error, EXIT_USAGE, "--library-path: there is no %s", given.library_path);
    Device *device = &search->runner.setup.device;
    catch_stop_signals();
    return split_providers(given.providers, &search->settings.providers, error) &&
           (arch ? arch_device(arch, device, error) : choose_device(device, error)) &&
           search_open(search, error);
}
