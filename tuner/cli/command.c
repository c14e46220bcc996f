#include "cli/command.h"

#include "backend/arch.h"
#include "backend/devices.h"
#include "base/files.h"
#include "base/process.h"
#include "base/progress.h"

#include <stdlib.h>
#include <string.h>

char *problem_from_operands(const Options *options, Problem *problem, Error *error) {
    Text words = {0};
    for (size_t i = 0; i < options->operands.count; i++)
        text_printf(&words, "%s ", options->operands.items[i]);
    bool ok = problem_parse(problem, text_string(&words), error);
    text_free(&words);
    return ok ? problem_text(problem) : NULL;
}

Table *table_from_options(const Options *options, const char *columns) {
    TableFormat format = equal(options->format, "csv") ? TABLE_CSV : TABLE_ALIGNED;
    Table *table = table_begin(stdout, equal(options->format, "json") ? TABLE_JSON : format);
    table_columns(table, columns);
    return table;
}

const char *database_path(const Options *options) {
    const char *path = options->db ? options->db : getenv("GFXTUNE_DB");
    return path && path[0] ? path : "gfxtune.db";
}

static bool split_providers(const char *list, Strings *names, Error *error) {
    if (list)
        strings_add_split(names, list, ',');
    for (size_t i = 0; i < names->count; i++)
        if (!provider_find(names->items[i], error))
            return fail_within(error, "--providers");
    return true;
}

static bool is_given_as(const char *option, const char *value) {
    return option && equal(option, value);
}

static SearchSettings settings_from_options(const Options *options) {
    SearchSettings settings = {.full = is_given_as(options->search, "full"),
                               .hot = is_given_as(options->cache, "hot"),
                               .retune = options->retune != NULL,
                               .skip_verify = options->no_verify,
                               .init = GFXTUNE_INIT_DECIMAL,
                               .seed = options->seed};
    if (is_given_as(options->init, "int"))
        settings.init = GFXTUNE_INIT_INTEGER;
    if (is_given_as(options->init, "ones"))
        settings.init = GFXTUNE_INIT_ONES;
    for (size_t i = 0; i < options->instances.count; i++)
        strings_add_split(&settings.instances, options->instances.items[i], ',');
    return settings;
}

static bool choose_device(const Options *options, Device *device, Error *error) {
    if (!device_choose(options->backend, (int)options->device, device, error))
        return false;
    bool fell_back = device_is_cpu(device) && equal(options->backend, "auto");
    note("gfxtune: %s %s (%s, %d %s)", fell_back ? "no GPU was found, so using the CPU:" : "using",
         device->name, device->arch, device->cu_count, device_is_cpu(device) ? "threads" : "CUs");
    return true;
}

bool search_from_options(Search *search, const Options *options, const char *arch, WorkerRole role,
                         Error *error) {
    *search = (Search){
        .settings = settings_from_options(options),
        .runner = {.setup = {.kernel_folders = &options->kernels, .library_path = options->library_path},
                   .role = role,
                   .timeout_seconds = options->timeout},
    };
    if (options->library_path && !file_exists(options->library_path))
        return fail(error, EXIT_USAGE, "--library-path: there is no %s", options->library_path);
    Device *device = &search->runner.setup.device;
    catch_stop_signals();
    return split_providers(options->providers, &search->settings.providers, error) &&
           (arch ? arch_device(arch, device, error) : choose_device(options, device, error)) &&
           search_open(search, error);
}

bool query_from_options(Query *query, const Options *options, Error *error) {
    *query = (Query){.selection = {.card = options->card,
                                   .tag = options->tag,
                                   .providers = options->providers,
                                   .workload = options->workload,
                                   .cu_count = options->cus}};
    if (options->arch) {
        COPY_STRING(query->arch, options->arch);
        query->arch[strcspn(query->arch, ":")] = '\0';
        query->selection.arch = query->arch;
    }
    Strings providers = {0};
    if (split_providers(options->providers, &providers, error))
        query->store = store_open(database_path(options), false, error);
    strings_free(&providers);
    return query->store != NULL;
}
