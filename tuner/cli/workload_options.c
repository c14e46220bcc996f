#include "cli/workload_options.h"

#include "base/files.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static Strings assignments, axes, architectures;
static const char *tokens, *sampled, *ranks, *context, *batch, *dtype, *quantization, *columns;
static const char *expert_ranks, *experts, *skew;
static bool training, attention;

const Option workload_options[] = {
    {"--set", "FIELD=VALUE", OPTION_LIST, &assignments, NULL,
     "supply a field that the files leave out; may be repeated"},
    {"--columns", "NAMES", OPTION_TEXT, &columns, NULL, "of a table without a header, as in m,n,k"},
    {"--dtype", "TYPES", OPTION_TEXT, &dtype, NULL, "of a model, or of a file that gives no type"},
    {"--quantization", "SCHEMES", OPTION_TEXT, &quantization, NULL,
     "of a model, in place of its own: none, fp8, fp8-channel, fp8-block, int8, mxfp4, nvfp4 or "
     "int4"},
    {"--tokens", "SIZES", OPTION_TEXT, &tokens, NULL, "in one step of a model, as in 1,16,2048"},
    {"--sampled", "SIZES", OPTION_TEXT, &sampled, NULL,
     "the most tokens of a step that reach the vocabulary; all unless given"},
    {"--tp", "SIZES", OPTION_TEXT, &ranks, NULL, "ranks of a model's tensor parallelism"},
    {"--ep", "SIZES", OPTION_TEXT, &expert_ranks, NULL, "ranks of a model's expert parallelism"},
    {"--skew", "VALUES", OPTION_TEXT, &skew, NULL,
     "of the routing to experts: 0 is even; 0.5 unless given"},
    {"--experts", "FORM", OPTION_TEXT, &experts, NULL,
     "grouped, or separate for a gemm for each of a model's experts"},
    {"--training", NULL, OPTION_SWITCH, &training, NULL, "add the gradients of a model's layers"},
    {"--attention", NULL, OPTION_SWITCH, &attention, NULL, "add a model's batched attention GEMMs"},
    {"--context", "SIZES", OPTION_TEXT, &context, NULL,
     "tokens attended to; as --tokens unless given"},
    {"--batch", "SIZES", OPTION_TEXT, &batch, NULL, "of an ONNX model or a vision transformer"},
    {"--axis", "NAME=SIZES", OPTION_LIST, &axes, NULL,
     "of another symbolic axis of an ONNX model; may be repeated"},
    {"--architectures", "DIR", OPTION_LIST, &architectures, NULL,
     "a folder of your own descriptions of models or ONNX operators; may be repeated"},
    {0},
};

static bool add_assignments(Settings *settings, const Strings *list, bool are_axes, Error *error) {
    const char *flag = are_axes ? "--axis" : "--set";
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++) {
        const char *word = list->items[i],
                   *equals = are_axes ? strrchr(word, '=') : strchr(word, '=');
        if (!equals)
            return fail(error, EXIT_USAGE, "%s takes %s=value, not '%.200s'", flag,
                        are_axes ? "name" : "field", word);
        char *name = formatted("%s%.*s", are_axes ? AXIS_SETTING : "", (int)(equals - word), word);
        ok = settings_add_argument(settings, name, equals + 1, are_axes, error) ||
             fail_within(error, "%s", flag);
        free(name);
    }
    return ok;
}

static bool add_flags(Settings *settings, Error *error) {
    const char *const flags[][2] = {{"tokens", tokens},
                                    {"sampled", sampled},
                                    {"tp", ranks},
                                    {"context", context},
                                    {"batch", batch},
                                    {"ep", expert_ranks},
                                    {"skew", skew},
                                    {"experts", experts},
                                    {"dtype", dtype},
                                    {"quantization", quantization},
                                    {"training", training ? "true" : NULL},
                                    {"attention", attention ? "true" : NULL}};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i][1] && !settings_add_argument(settings, flags[i][0], flags[i][1], true, error))
            return false;
    return !columns || settings_add_argument(settings, "columns", columns, false, error);
}

static bool add_architectures(Settings *settings, Error *error) {
    Setting *setting = architectures.count ? settings_add(settings, ARCHITECTURES_SETTING) : NULL;
    Strings files = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < architectures.count; i++) {
        ok = list_folder(architectures.items[i], ".yaml", &files, error);
        strings_add(&setting->values, architectures.items[i]);
    }
    strings_free(&files);
    return ok;
}

bool workloads_from_operands(Workloads *workloads, const Strings *paths, Error *error) {
    Settings settings = {0};
    bool ok = add_assignments(&settings, &assignments, false, error) &&
              add_assignments(&settings, &axes, true, error) && add_flags(&settings, error) &&
              add_architectures(&settings, error) &&
              workloads_read(workloads, paths, &settings, error);
    settings_free(&settings);
    return ok;
}
