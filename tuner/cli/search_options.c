#include "cli/search_options.h"

#include "backend/arch.h"
#include "backend/devices.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/process.h"
#include "base/progress.h"
#include "cli/database_options.h"
#include "family/plan.h"

#include <stdlib.h>

enum { GPU_LOOKAHEAD = 3 };

static struct {
    const char *backend, *devices, *library_path, *providers, *search, *cache, *retune, *tag;
    const char *tried, *load, *tolerance;
    int64_t seed;
    Strings kernels, instances;
    double timeout;
} given;

const Option device_options[] = {
    {"--backend", "auto|hip|cuda|cpu", OPTION_CHOICE, &given.backend, "auto",
     "auto takes a GPU, or the CPU if there is none"},
    {"--devices", "0,1|all", OPTION_TEXT, &given.devices, "0", "as `gfxtune devices` numbers them"},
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
    {"--try", "likely|all", OPTION_CHOICE, &given.tried, NULL,
     "all includes instances thought slow (default: all, except on archs we have measured)"},
    {0},
};

const Option tuning_options[] = {
    {"--search", "race|full", OPTION_CHOICE, &given.search, "race",
     "race repeats only instances that could win; full repeats all"},
    {"--cache", "cold|hot", OPTION_CHOICE, &given.cache, "cold",
     "whether timed launches may find their data in the cache"},
    {"--load", "sustained|burst", OPTION_CHOICE, &given.load, "sustained",
     "sustained times winners as a card runs them without pause; burst is quicker"},
    {"--tolerance", "FACTOR", OPTION_TEXT, &given.tolerance, "1",
     "widens the allowance for rounding, never for a missing term"},
    {"--timeout", "SECONDS", OPTION_SECONDS, &given.timeout, NULL,
     "for one launch (default: 60, and more for large problems)"},
    {"--retune", "all|finalists", OPTION_CHOICE, &given.retune, NULL,
     "measure again, except what was measured under this --tag"},
    {"--seed", "N", OPTION_INTEGER, &given.seed, "123", "of the inputs"},
    {"--tag", "TEXT", OPTION_TEXT, &given.tag, NULL, "a label for the run"},
    {0},
};

bool resumes_without_repeating(void) {
    return !given.retune || given.tag;
}

static bool is_given_as(const char *option, const char *value) {
    return option && equal(option, value);
}

static SearchSettings settings_from_options(void) {
    SearchSettings settings = {.full = is_given_as(given.search, "full"),
                               .hot = is_given_as(given.cache, "hot"),
                               .burst = is_given_as(given.load, "burst"),
                               .tolerance = 1,
                               .tag = given.tag,
                               .resumes = given.tag != NULL,
                               .init = GFXTUNE_INIT_DECIMAL,
                               .seed = given.seed,
                               .timeout_seconds = given.timeout};
    if (given.retune)
        settings.retune = equal(given.retune, "all") ? RETUNE_ALL : RETUNE_FINALISTS;
    for (size_t i = 0; i < given.instances.count; i++)
        strings_add_split(&settings.instances, given.instances.items[i], ',');
    return settings;
}

typedef struct {
    Device *items;
    size_t count;
} Devices;

static bool add_device(Devices *devices, int64_t ordinal, Error *error) {
    for (size_t i = 0; i < devices->count; i++)
        if (devices->items[i].ordinal == ordinal)
            return fail(error, EXIT_USAGE, "--devices names %d twice", (int)ordinal);
    Device device;
    if (!device_choose(given.backend, (int)ordinal, &device, error))
        return false;
    *APPEND(devices->items, devices->count) = device;
    return true;
}

static bool find_devices(Devices *devices, Error *error) {
    bool all = equal(given.devices, "all"), ok = true;
    Strings words = {0};
    strings_add_split(&words, all ? "0" : given.devices, ',');
    for (size_t i = 0; ok && i < words.count; i++) {
        int64_t ordinal = 0;
        ok = (parse_integer(words.items[i], 0, INT32_MAX, &ordinal, error) ||
              fail_within(error, "--devices takes numbers joined by commas, or all")) &&
             add_device(devices, ordinal, error);
    }
    strings_free(&words);
    if (ok && devices->count == 0)
        return fail(error, EXIT_USAGE, "--devices names no device");
    int count = ok && all ? device_count(devices->items[0].backend, error) : 0;
    for (int ordinal = 1; ok && ordinal < count; ordinal++)
        ok = add_device(devices, ordinal, error);
    return ok;
}

static bool same_kind(const Device *a, const Device *b) {
    return equal(a->arch, b->arch) && a->cu_count == b->cu_count && equal(a->name, b->name);
}

// Gives the number of kinds.
static size_t take_kind(Search *search, const Devices *devices, size_t kind) {
    Device *taken = &search->runner.setup.device;
    size_t kinds = 0;
    for (const Device *device = devices->items; device < devices->items + devices->count;
         device++) {
        const Device *first = devices->items;
        while (!same_kind(first, device))
            first++;
        if (first == device && kinds++ == kind)
            *taken = *device;
        else if (same_kind(taken, device))
            *APPEND(search->other_devices, search->other_count) = *device;
    }
    return kinds;
}

static void announce(const Search *search) {
    const Device *device = &search->runner.setup.device;
    bool fell_back = device_is_cpu(device) && equal(given.backend, "auto");
    char *number = formatted("%zu x ", 1 + search->other_count);
    note("gfxtune: %s %s%s (%s, %d %s)",
         fell_back ? "no GPU was found, so using the CPU:" : "using",
         search->other_count ? number : "", device->name, device->arch, device->cu_count,
         device_is_cpu(device) ? "threads" : "CUs");
    free(number);
}

// `kinds` is NULL when one device is enough.
static bool choose_devices(Search *search, size_t kind, size_t *kinds, Error *error) {
    Devices devices = {0};
    bool ok = find_devices(&devices, error);
    if (ok && kinds)
        *kinds = take_kind(search, &devices, kind);
    else if (ok)
        search->runner.setup.device = devices.items[0];
    if (ok)
        announce(search);
    free(devices.items);
    // On the CPU, our waking to queue the next request would disturb the one being timed.
    search->runner.lookahead = device_is_cpu(&search->runner.setup.device) ? 0 : GPU_LOOKAHEAD;
    return ok;
}

static bool parse_tolerance(double *factor, Error *error) {
    if (!parse_real(given.tolerance, factor, error))
        return fail_within(error, "--tolerance");
    return *factor >= 1 ||
           fail(error, EXIT_USAGE, "--tolerance only widens the allowance: %s is less than 1",
                given.tolerance);
}

static bool finish_opening(Search *search, Error *error) {
    search->settings.tries_all =
        given.tried ? equal(given.tried, "all") : !trusts_guesses(search->runner.setup.device.arch);
    return search_open(search, error);
}

static bool begin_search(Search *search, WorkerRole role, Error *error) {
    *search = (Search){
        .settings = settings_from_options(),
        .runner = {.setup = {.kernel_folders = &given.kernels, .library_path = given.library_path},
                   .role = role,
                   .timeout_seconds = given.timeout},
    };
    if (given.library_path && !file_exists(given.library_path))
        return fail(error, EXIT_USAGE, "--library-path: there is no %s", given.library_path);
    if (given.tolerance && !parse_tolerance(&search->settings.tolerance, error))
        return false;
    catch_stop_signals();
    return split_providers(given.providers, &search->settings.providers, error);
}

bool search_from_options(Search *search, const char *arch, WorkerRole role, Error *error) {
    return begin_search(search, role, error) &&
           (arch ? arch_device(arch, &search->runner.setup.device, error)
                 : choose_devices(search, 0, NULL, error)) &&
           finish_opening(search, error);
}

bool search_on_devices(Search *search, size_t kind, size_t *kinds, Error *error) {
    return begin_search(search, WORKER_RUNS, error) && choose_devices(search, kind, kinds, error) &&
           finish_opening(search, error);
}
