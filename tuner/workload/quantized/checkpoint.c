// Finds a module's scheme in a quantization_config. Every tool writes its own, but all have the
// same parts: modules that are left alone, modules that have a scheme of their own, and one for the
// rest.
#include "workload/quantized/scheme.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fnmatch.h>
#include <math.h>
#include <pcre2.h>

// The module that is looked up, and the first thing that stood in the way.
typedef struct {
    const char *module, *obstacle;
} Lookup;

// What checkpoints put in front of layers.N and lm_head.
static const char *const roots[] = {"model.language_model.",
                                    "language_model.model.",
                                    "language_model.",
                                    "model.",
                                    "backbone.",
                                    "transformer.",
                                    ""};

static const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static int64_t size_of(const json_t *json, int64_t fallback) {
    double size =
        json_is_string(json) ? strtod(json_string_value(json), NULL) : json_number_value(json);
    return json && !json_is_null(json) ? (int64_t)fmax(-1, fmin(size, 1 << 24)) : fallback;
}

// Python's re.match, with a limit on how long one pattern may take.
static bool matches_regex(Lookup *lookup, const char *pattern) {
    ScopedString limited = formatted("(*LIMIT_MATCH=20000)(?:)%s", pattern);
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)limited, PCRE2_ZERO_TERMINATED, PCRE2_ANCHORED,
                                     &(int){0}, &(size_t){0}, NULL);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    int result = PCRE2_ERROR_NOMATCH;
    for (size_t i = 0; result == PCRE2_ERROR_NOMATCH && i < COUNT_OF(roots); i++) {
        ScopedString path = formatted("%s%s", roots[i], lookup->module);
        result = pcre2_match(code, (PCRE2_SPTR)path, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL);
    }
    pcre2_match_data_free(match);
    pcre2_code_free(code);
    if (result < PCRE2_ERROR_NOMATCH)
        lookup->obstacle = "modules chosen by a regular expression that is bad or takes too long";
    return result >= 0;
}

// A pattern names whole parts of the path, so `gate` is the router and not gate_proj.
static bool names_module(Lookup *lookup, const char *pattern) {
    if (!pattern)
        return false;
    if (starts_with(pattern, "re:"))
        return matches_regex(lookup, pattern + strlen("re:"));
    size_t root = 0;
    while (!starts_with(pattern, roots[root]))
        root++;
    char glob[256], path[256];
    snprintf(glob, sizeof glob, "*.%.240s.*", pattern + strlen(roots[root]));
    snprintf(path, sizeof path, ".%.240s.", lookup->module);
    return fnmatch(glob, path, 0) == 0;
}

static bool matches_any(Lookup *lookup, const json_t *patterns) {
    for (size_t i = 0; i < json_array_size(patterns); i++)
        if (names_module(lookup, json_string_value(json_array_get(patterns, i))))
            return true;
    return false;
}

// The value under the first key that matches, of those that start with `mark`.
static json_t *entry_for(Lookup *lookup, json_t *entries, const char *mark) {
    const char *key = NULL;
    json_t *entry = NULL;
    json_object_foreach(entries, key, entry) {
        if (starts_with(key, mark) &&
            (*mark ? matches_regex(lookup, key + strlen(mark)) : names_module(lookup, key)))
            return entry;
    }
    return NULL;
}

// A factor as compressed-tensors or Quark describes it.
static Storage read_storage(Lookup *lookup, const json_t *json) {
    static const char *const types[][2] = {{"float8 fp8_e4m3", "f8"},
                                           {"fp8_e5m2", "bf8"},
                                           {"float4 fp4", "f4"},
                                           {"int8 uint8", "i8"},
                                           {"int4 uint4", "i4"}};
    Storage storage = {0};
    if (!json || json_is_null(json))
        return storage;
    bool is_quark = json_object_get(json, "qscheme");
    const json_t *bits = json_object_get(json, "num_bits");
    char type[64];
    snprintf(type, sizeof type, is_quark ? "%.40s" : "%.40s%d",
             text_of(json, is_quark ? "dtype" : "type"), (int)size_of(bits, bits ? 0 : 8));
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (listed(type, types[i][0]))
            COPY_STRING(storage.type, types[i][1]);
    if (!storage.type[0])
        lookup->obstacle = "quantized types other than floats and integers of 4 or 8 bits";
    const char *strategy = text_of(json, is_quark ? "qscheme" : "strategy");
    const json_t *block = json_object_get(json, is_quark ? "block_size" : "block_structure");
    int64_t group = size_of(json_object_get(json, "group_size"), 0);
    storage.zero_points =
        storage.type[0] == 'i' && json_is_false(json_object_get(json, "symmetric"));
    storage.block_rows = size_of(json_array_get(block, 0), 1);
    storage.block_k = size_of(json_array_get(block, 1), group > 0 ? group : -storage.zero_points);
    if (ends_with(strategy, "block") && !json_is_array(block))
        lookup->obstacle = "blocks of scales whose size is not two numbers";
    if (!storage.block_k)
        storage.scaling = listed(strategy, "channel token per_channel") ? PER_ROW : PER_TENSOR;
    else if (equal(storage.type, "f4") && storage.block_k == 16)
        storage.scaling = PER_TENSOR;
    return storage;
}

static Scheme read_group(Lookup *lookup, const json_t *group) {
    bool is_quark = json_object_get(group, "weight");
    Scheme scheme = {read_storage(lookup, json_object_get(group, is_quark ? "input_tensors"
                                                                          : "input_activations")),
                     read_storage(lookup, json_object_get(group, is_quark ? "weight" : "weights"))};
    if (scheme.inputs.zero_points)
        lookup->obstacle = "activations with zero points";
    if (equal(text_of(json_object_get(group, "weights"), "actorder"), "group"))
        lookup->obstacle = "groups of scales in the order of the activations";
    return equal(scheme.weights.type, "f4") && scheme.weights.block_k == 16 ? scheme_named("nvfp4")
                                                                            : scheme;
}

// The group that names the module wins over one for every Linear.
static Scheme read_config_groups(Lookup *lookup, json_t *groups, bool only_if_named) {
    const char *name = NULL;
    json_t *group = NULL, *general = NULL;
    json_object_foreach(groups, name, group) {
        const json_t *targets = json_object_get(group, "targets");
        if (matches_any(lookup, targets))
            return read_group(lookup, group);
        if (!general && (!targets || matches_any(&(Lookup){"Linear"}, targets)))
            general = group;
    }
    return read_group(lookup, only_if_named ? NULL : general);
}

// AWQ and GPTQ. GPTQ's `dynamic` may give the module other sizes.
static Scheme read_integer_weights(Lookup *lookup, json_t *config, bool is_awq) {
    json_t *keys = json_copy(config);
    json_object_update(keys, entry_for(lookup, json_object_get(config, "dynamic"), "+:"));
    int64_t bits =
        size_of(json_object_get(keys, "bits"), size_of(json_object_get(keys, "w_bit"), 4));
    int64_t group = size_of(json_object_get(keys, "group_size"),
                            size_of(json_object_get(keys, "q_group_size"), 128));
    bool zero_points = is_awq ? !json_is_false(json_object_get(keys, "zero_point"))
                              : json_is_false(json_object_get(keys, "sym"));
    Scheme scheme = {.weights = {"i4", NO_SCALE, 1, group > 0 ? group : -1, zero_points}};
    COPY_STRING(scheme.weights.type, bits == 8 ? "i8" : "i4");
    if (bits != 4 && bits != 8)
        lookup->obstacle = "quantized types other than floats and integers of 4 or 8 bits";
    if (group > 0 && json_is_true(json_object_get(keys, "desc_act")))
        lookup->obstacle = "groups of scales in the order of the activations";
    json_decref(keys);
    return scheme;
}

const char *quantization_method(const json_t *quantization) {
    const char *method = text_of(quantization, "quant_method"),
               *algorithm = text_of(quantization, "quant_algo");
    return *algorithm && (!*method || starts_with(method, "modelopt")) ? algorithm : method;
}

// The scheme of a module that the config has no entry for.
static Scheme usual_scheme(Lookup *lookup, json_t *config, bool is_expert) {
    const char *method = quantization_method(config);
    const json_t *block = json_object_get(config, "weight_block_size");
    if (is_expert && equal(text_of(config, "expert_dtype"), "fp4"))
        return scheme_named("mxfp4");
    if (listed_loosely(method, "awq awq_marlin gptq gptq_marlin"))
        return read_integer_weights(lookup, config, strcasestr(method, "awq"));
    if (equal(method, "quark"))
        return read_group(lookup, json_object_get(config, "global_quant_config"));
    // ModelOpt has no algorithm where it quantized only the KV cache.
    bool only_cache =
        json_is_null(json_object_get(config, "quant_algo")) && matches("^$|^modelopt", method);
    Scheme scheme = scheme_named(only_cache || equal(method, "MIXED_PRECISION") ? "none" : method);
    if (equal(method, "fp8") && json_array_size(block)) {
        scheme = scheme_named("fp8-block");
        scheme.weights.block_rows = size_of(json_array_get(block, 0), -1);
        scheme.inputs.block_k = scheme.weights.block_k = size_of(json_array_get(block, 1), 0);
    }
    if (scheme.weights.block_rows == 1)
        scheme.weights.block_k =
            size_of(json_object_get(config, "group_size"), scheme.weights.block_k);
    if ((scheme.weights.block_rows && scheme.weights.block_k < 1) ||
        (equal(method, "fp8") && size_of(block, 0) > 0))
        lookup->obstacle = "blocks of scales whose size is not two numbers";
    return scheme;
}

static Scheme find_scheme(Lookup *lookup, json_t *config, bool only_if_named, bool is_expert) {
    static const char *const exclusions[] = {"ignored_layers", "modules_to_not_convert", "exclude",
                                             "exclude_modules", "ignore"};
    json_t *one_by_one = json_object_get(config, "quantized_layers"),
           *entry = entry_for(lookup, one_by_one, "");
    if (entry)
        return usual_scheme(lookup, entry, false);
    // Where ModelOpt lists layers one by one, those that it ignores keep their earlier
    // quantization.
    for (size_t i = 0; i < COUNT_OF(exclusions) - (one_by_one ? 2 : 0); i++)
        if (matches_any(lookup, json_object_get(config, exclusions[i])))
            return (Scheme){0};
    if (entry_for(lookup, json_object_get(config, "dynamic"), "-:"))
        return (Scheme){0};
    if (!only_if_named &&
        strstr(text_of(json_object_get(config, "sparsity_config"), "format"), "sparse"))
        lookup->obstacle = "sparse weights";
    if (listed_loosely(quantization_method(config), "compressed_tensors"))
        return read_config_groups(lookup, json_object_get(config, "config_groups"), only_if_named);
    if (only_if_named &&
        !(json_is_true(json_object_get(config, "lm_head")) && equal(lookup->module, "lm_head")))
        return (Scheme){0};
    entry = entry_for(lookup, json_object_get(config, "layer_quant_config"), "");
    return entry ? read_group(lookup, entry) : usual_scheme(lookup, config, is_expert);
}

Scheme scheme_of_module(json_t *quantization, const char *module, bool only_if_named,
                        bool is_expert) {
    Lookup lookup = {module};
    Scheme scheme = find_scheme(&lookup, quantization, only_if_named, is_expert);
    if (lookup.obstacle)
        COPY_STRING(scheme.obstacle, lookup.obstacle);
    return scheme;
}
