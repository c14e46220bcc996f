// Hugging Face's config.json: the model's layers for each way of running it that is asked for.
#include "base/files.h"
#include "base/memory.h"
#include "base/number.h"
#include "workload/models/model.h"

#include <math.h>
#include <string.h>

enum { MOST_MEBIBYTES = 64, MOST_INLINE_VALUES = 100000 };

// The last changes fastest. Those before TOKENS decide which layers there are.
enum {
    TP,
    EP,
    QUANTIZATION,
    TOKENS,
    EXPERTS,
    SAMPLED,
    CONTEXT,
    BATCH,
    DTYPE,
    TRAINING,
    ATTENTION,
    LAYOUT,
    OPTION_COUNT
};

static const char *const option_names[OPTION_COUNT] = {
    "tp",      "ep",    "quantization", "tokens",   "experts",   "sampled",
    "context", "batch", "dtype",        "training", "attention", "layout"};

// From decoding one token to a prefill.
static const Strings usual_tokens = {(char *[]){"1", "16", "128", "2048"}, 4};

// Python writes NaN, Infinity and lone surrogates, which are not JSON. None can be a size, so they
// are overwritten: the numbers with {}, which a key that is read refuses.
static void overwrite_python_extras(Text *text) {
    bool in_string = false;
    for (char *at = text->data; at && *at; at++) {
        in_string ^= *at == '"';
        if (in_string && strncasecmp(at, "\\ud", 3) == 0)
            at[2] = '1';
        at += in_string && *at == '\\' && at[1];
        if (!in_string && (starts_with(at, "NaN") || starts_with(at + (*at == '-'), "Infinity"))) {
            memset(at, ' ', *at == 'N' ? strlen("NaN") : strlen("Infinity") + (*at == '-'));
            at[0] = '{';
            at[1] = '}';
        }
    }
}

static json_t *parse_python_json(Text *text, const char *name, Error *error) {
    overwrite_python_extras(text);
    json_error_t syntax;
    json_t *json = json_loadb(text_string(text), text->length,
                              JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &syntax);
    if (!json)
        error_set(error, EXIT_USAGE, "%s:%d:%d: %s", name, syntax.line, syntax.column, syntax.text);
    return json;
}

static const char *read_own_type(Model *model, bool is_quantized) {
    const char *spelling = NULL;
    for (int i = 0; !spelling && i < 4; i++)
        spelling = json_string_value(
            json_object_get(i < 2 ? model->config : model->outer, i % 2 ? "torch_dtype" : "dtype"));
    if (spelling && type_name(spelling))
        return type_name(spelling);
    if (settings_for_model(model->source->settings, "dtype"))
        return NULL;
    if (spelling)
        model_fail(model, "unknown type '%.200s'; choose one with --dtype", spelling);
    const char *usual = is_quantized ? "bf16" : "f32";
    source_remark(model->source, REMARK_ASSUMED,
                  "%s, since the file gives no type; --dtype chooses another", usual);
    return usual;
}

static void find_options(Model *model, ModelOption *options) {
    const bool *uses = model->description.uses;
    bool routes = false;
    for (size_t i = 0; i < model->description.count; i++)
        routes |= model->description.clauses[i].kind == ROUTED;
    const bool unused[OPTION_COUNT] = {[SAMPLED] = !uses[VAR_SAMPLED],
                                       [CONTEXT] = !uses[VAR_CONTEXT],
                                       [BATCH] = !uses[VAR_IMAGES],
                                       [EP] = !routes,
                                       [EXPERTS] = !routes};
    for (int i = 0; i < OPTION_COUNT; i++)
        options[i] = (ModelOption){
            option_names[i],
            unused[i] ? NULL : settings_for_model(model->source->settings, option_names[i])};
    if (options[TOKENS].values && options[BATCH].values) {
        options[BATCH].values = NULL;
        source_remark(model->source, REMARK_IGNORED, "batch, since tokens decides it");
    }
    if (uses[VAR_IMAGES] && !options[TOKENS].values && !options[BATCH].values)
        source_remark(model->source, REMARK_ASSUMED, "one image; --batch chooses more");
    if (!uses[VAR_IMAGES] && !options[TOKENS].values) {
        options[TOKENS].values = &usual_tokens;
        source_remark(model->source, REMARK_ASSUMED,
                      "1, 16, 128 and 2048 tokens; --tokens chooses others");
    }
}

// ModelOpt may leave its quantization out of the config, in a file beside it. NULL without one.
static json_t *read_file_beside(Model *model) {
    const char *config = model->source->path;
    char *path = config && equal(file_name(config), "config.json")
                     ? path_beside(config, "hf_quant_config.json")
                     : NULL;
    Text text = {0};
    json_t *json = NULL;
    if (path && file_exists(path)) {
        json = read_file(path, &text, model->error) ? parse_python_json(&text, path, model->error)
                                                    : NULL;
        model->failed = !json;
    }
    json_t *inner = json_object_get(json, "quantization"),
           *found = json_incref(inner ? inner : json);
    json_decref(json);
    text_free(&text);
    free(path);
    return found;
}

static void read_quantization(Model *model, const ModelOption *options) {
    if (options[QUANTIZATION].values)
        return;
    json_t *found = NULL;
    for (int i = 0; i < 4 && !json_is_object(found); i++)
        found = json_object_get(i < 2 ? model->outer : model->config,
                                i % 2 ? "compression_config" : "quantization_config");
    found = json_is_object(found) ? json_incref(found) : read_file_beside(model);
    if (found && options[DTYPE].values) {
        source_remark(model->source, REMARK_IGNORED,
                      "the checkpoint's quantization (%.40s), since dtype asks for plain layers",
                      quantization_method(found));
        json_decref(found);
        return;
    }
    // DeepSeek-V4 says outside it that its experts have 4 bits.
    json_object_set(found, "expert_dtype", json_object_get(model->config, "expert_dtype"));
    model->quantization = found;
}

static void tell_coverage(Model *model) {
    double share = floor(1000 * model->tunable_flops / fmax(1, model->flops)) / 10;
    if (model->quantization)
        source_remark(model->source, REMARK_ASSUMED,
                      "the checkpoint's quantization (%.40s); the problems cover %g%% of the FLOPs",
                      quantization_method(model->quantization), share);
    else if (share < 100)
        source_remark(model->source, REMARK_NOT_TUNABLE, "the problems cover %g%% of the FLOPs",
                      share);
}

static void apply_options(Model *model, const ModelOption *options, const char *own_type) {
    int64_t tokens = option_size(&options[TOKENS], 0);
    const char *layout = options[LAYOUT].value;
    model->variables[VAR_TOKENS] = whole(tokens);
    model->variables[VAR_SAMPLED] = whole(smaller(tokens, option_size(&options[SAMPLED], tokens)));
    model->variables[VAR_CONTEXT] = whole(option_size(&options[CONTEXT], tokens));
    model->variables[VAR_IMAGES] = whole(option_size(&options[BATCH], 1));
    int64_t tp = option_size(&options[TP], 1), ep = option_size(&options[EP], 1);
    if (tp % ep != 0 && ep % tp != 0)
        model_fail(model, "one of tp and ep must be a multiple of the other");
    model->variables[VAR_TP] = whole(tp);
    model->variables[VAR_EP] = whole(ep);

    model->dtype = options[DTYPE].value ? options[DTYPE].value : own_type;
    model->chosen_scheme = options[QUANTIZATION].value;
    model->training = option_is_true(&options[TRAINING]);
    model->attention = option_is_true(&options[ATTENTION]);
    model->row_major_weights = layout && listed_loosely(layout, "rrr");
    if (layout && !listed_loosely(layout, "rcr rrr nhwc nchw"))
        model_fail(model, "a linear layer's layout is rcr or rrr, not %s", layout);
}

static void add_combinations(Model *model) {
    ModelOption options[OPTION_COUNT];
    find_options(model, options);
    read_quantization(model, options);
    const char *own_type =
        read_own_type(model, model->quantization || options[QUANTIZATION].values);
    int64_t combinations = options_combinations(options, OPTION_COUNT);
    int64_t alike = options_combinations(options + TOKENS, OPTION_COUNT - TOKENS);
    for (int64_t number = 0; number < combinations && !model->failed; number++) {
        options_choose(options, OPTION_COUNT, number);
        apply_options(model, options, own_type);
        Error error;
        if (number % alike == 0) {
            model_find_layers(model);
            int64_t layers = larger(1, model_count_problems(model));
            if (!source_reserve(model->source, capped_product(alike, layers), &error))
                model_fail(model, "%s", error.text);
        }
        char *variant = options_describe(options, OPTION_COUNT, "tokens batch tp experts");
        source_begin_step(model->source, variant,
                          option_size(&options[TOKENS], option_size(&options[BATCH], 1)),
                          option_size(&options[TP], 1));
        free(variant);
        model_add_layers(model);
    }
    tell_coverage(model);
}

// A near relative of a known architecture gives itself away by sizes that no layer needs.
static void name_unused_sizes(Model *model, const Strings *known) {
    const Strings sizes = {(char *[]){"*_size*", "*_dim", "*_dims", "*heads", "*_rank", "*experts",
                                      "*_layers", "*_width", "*_gate"},
                           9};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(model->config, key, value) {
        if ((json_number_value(value) > 0 || json_array_size(value) || json_is_true(value)) &&
            strings_match_glob(&sizes, key) && !strings_contain(known, key) &&
            !strings_match_glob(&model->description.harmless, key))
            source_remark(model->source, REMARK_IGNORED, "%.100s, a size that no layer used", key);
    }
}

// Takes over `json`. `written` is the mapping of a sweep that it came from, or NULL.
static bool read_model(Source *source, json_t *json, const Node *written, Error *error) {
    Model model = {source, json, json, .error = error};
    model_identify(&model);
    model.variables = allocate(BUILT_IN_VARS + model.description.count, sizeof *model.variables);
    model.states = allocate(1 + model.description.count, sizeof *model.states);
    Strings known = {0};
    model_list_keys(&model, &known);
    // A real config has many keys that do not matter, but one that is written by hand has typos.
    if (written && !model.failed) {
        strings_add_split(&known, "model_type architectures dtype torch_dtype quantization_config",
                          ' ');
        *APPEND(known.items, known.count) = NULL;
        model.failed = !node_check_keys(written, (const char *const *)known.items, error);
    } else {
        name_unused_sizes(&model, &known);
    }
    if (!model.failed)
        add_combinations(&model);
    strings_free(&known);
    description_free(&model.description);
    free(model.variables);
    free(model.states);
    free(model.layers);
    json_decref(model.quantization);
    json_decref(json);
    return !model.failed;
}

static bool read_config(Source *source, Error *error) {
    Input *input = &source->input;
    json_t *json = input_read_all(input, MOST_MEBIBYTES, error)
                       ? parse_python_json(&input->text, input->name, error)
                       : NULL;
    return json && read_model(source, json, NULL, error);
}

static bool recognises(const Source *source) {
    static const char *const keys[] = {"model_type", "architectures", "hidden_size", "n_embd",
                                       "d_model"};
    // After a comment or a Markdown fence it is bad JSON, and is best refused as that.
    bool is_json = strspn(input_first_content(&source->input), "{/`") > 0;
    for (size_t i = 0; is_json && i < COUNT_OF(keys); i++)
        if (input_has_key(&source->input, keys[i]))
            return true;
    return false;
}

const Format config_format = {"config", true, recognises, read_config};

// Aliases can make a small mapping stand for a vast one, so `room` counts the values down.
static json_t *json_of(const Node *node, int64_t *room) {
    double number = 0;
    Error ignored;
    if (--*room < 0 || (node->kind == NODE_SCALAR && listed_loosely(node->text, "null ~")))
        return json_null();
    if (node->kind == NODE_SCALAR && listed(node->text, "true false"))
        return json_boolean(equal(node->text, "true"));
    if (node->kind == NODE_SCALAR)
        return parse_real(node->text, &number, &ignored) ? json_real(number)
                                                         : json_string_nocheck(node->text);
    json_t *json = node->kind == NODE_MAP ? json_object() : json_array();
    for (size_t i = 0; i < node->count; i++) {
        if (node->kind == NODE_MAP)
            json_object_set_new_nocheck(json, node->keys[i]->text, json_of(node->items[i], room));
        else
            json_array_append_new(json, json_of(node->items[i], room));
    }
    return json;
}

bool source_read_inline_model(Source *source, const Node *config, Error *error) {
    int64_t room = MOST_INLINE_VALUES;
    json_t *json = json_of(config, &room);
    if (room < 0) {
        json_decref(json);
        return fail_at(config, error, "a model may have at most %d values", MOST_INLINE_VALUES);
    }
    char *place = formatted("%s:%zu:%zu", config->file, config->line, config->column);
    source->input.name = place;
    bool ok = read_model(source, json, config, error);
    if (ok && source->summary.remark_count)
        summary_print(&source->summary, place);
    free(place);
    return ok;
}
