// Hugging Face's config.json: the model's layers for each way of running it that is asked for.
#include "base/memory.h"
#include "base/number.h"
#include "workload/models/architectures.h"

#include <string.h>

enum { MOST_MEBIBYTES = 64 };

typedef enum {
    TOKENS,
    TP,
    CONTEXT,
    BATCH,
    DTYPE,
    TRAINING,
    ATTENTION,
    LAYOUT,
    OPTION_COUNT
} Option;

static const char *const option_names[OPTION_COUNT] = {"tokens", "tp",       "context",   "batch",
                                                       "dtype",  "training", "attention", "layout"};

// From decoding one token to a prefill.
static const Strings usual_tokens = {(char *[]){"1", "16", "128", "2048"}, 4};

// The values of each option, or NULL.
typedef const Strings *Options[OPTION_COUNT];

static const char *read_own_type(Model *model, const json_t *outer) {
    const char *spelling = json_string_value(config_find(model, "dtype torch_dtype"));
    spelling = spelling ? spelling : json_string_value(json_object_get(outer, "dtype"));
    spelling = spelling ? spelling : json_string_value(json_object_get(outer, "torch_dtype"));
    if (config_find(model, "quantization_config") || json_object_get(outer, "quantization_config"))
        source_remark(model->source, REMARK_IGNORED,
                      "quantization_config: every layer has the one dtype");
    if (spelling && type_name(spelling))
        return type_name(spelling);
    if (settings_for_model(model->source->settings, "dtype"))
        return NULL;
    if (spelling)
        model_fail(model, "unknown type '%.200s'; choose one with --dtype", spelling);
    source_remark(model->source, REMARK_ASSUMED,
                  "f32, since the file gives no type; --dtype chooses another");
    return "f32";
}

static void find_options(Model *model, Options options) {
    bool takes_images = model_has(model, TRAIT_TAKES_IMAGES);
    for (Option option = TOKENS; option < OPTION_COUNT; option++) {
        bool applies = option != (takes_images ? CONTEXT : BATCH);
        options[option] =
            applies ? settings_for_model(model->source->settings, option_names[option]) : NULL;
    }
    if (options[TOKENS] && options[BATCH]) {
        options[BATCH] = NULL;
        source_remark(model->source, REMARK_IGNORED, "batch, since tokens decides it");
    }
    if (takes_images && !options[TOKENS] && !options[BATCH])
        source_remark(model->source, REMARK_ASSUMED, "one image; --batch chooses more");
    if (!takes_images && !options[TOKENS]) {
        options[TOKENS] = &usual_tokens;
        source_remark(model->source, REMARK_ASSUMED,
                      "1, 16, 128 and 2048 tokens; --tokens chooses others");
    }
}

static int64_t size_or(const char *text, int64_t fallback) {
    int64_t size = 0;
    Error ignored; // the settings were checked when they were given
    return text && parse_whole(text, 1, &size, &ignored) ? size : fallback;
}

static bool is_true(const char *text) {
    bool value = false;
    Error ignored;
    return text && parse_truth(text, &value, &ignored) && value;
}

// Each digit of `number` picks one option's value.
static void add_combination(Model *model, Options options, int64_t number, const char *own_type) {
    const char *values[OPTION_COUNT] = {0};
    for (int option = OPTION_COUNT; option-- > 0;) {
        if (options[option]) {
            values[option] = options[option]->items[number % (int64_t)options[option]->count];
            number /= (int64_t)options[option]->count;
        }
    }
    model->tokens = size_or(values[TOKENS], 0);
    model->tp = size_or(values[TP], 1);
    model->context = size_or(values[CONTEXT], model->tokens);
    model->images = size_or(values[BATCH], 1);
    model->dtype = values[DTYPE] ? values[DTYPE] : own_type;
    model->training = is_true(values[TRAINING]);
    model->attention = is_true(values[ATTENTION]);
    model->row_major_weights = values[LAYOUT] && listed_loosely(values[LAYOUT], "rrr");
    if (values[LAYOUT] && !listed_loosely(values[LAYOUT], "rcr rrr nhwc nchw"))
        model_fail(model, "a linear layer's layout is rcr or rrr, not %s", values[LAYOUT]);
    model->architecture->add_layers(model);
}

static void add_all(Model *model) {
    const json_t *outer = model->config;
    model_identify(model);
    if (model->failed)
        return;
    const char *own_type = read_own_type(model, outer);
    Options options = {0};
    find_options(model, options);
    int64_t combinations = 1;
    for (Option option = TOKENS; option < OPTION_COUNT; option++)
        combinations =
            capped_product(combinations, options[option] ? (int64_t)options[option]->count : 1);

    model->counting = true;
    add_combination(model, options, 0, own_type);
    model->counting = false;
    Error error;
    if (!source_reserve(model->source, capped_product(combinations, model->problems), &error))
        model_fail(model, "%s", error.text);
    for (int64_t number = 0; number < combinations && !model->failed; number++)
        add_combination(model, options, number, own_type);
}

static bool read_config(Source *source, Error *error) {
    Input *input = &source->input;
    if (!input_read_all(input, MOST_MEBIBYTES, error))
        return false;
    json_error_t syntax;
    json_t *json =
        json_loadb(input->text.data, input->text.length, JSON_DECODE_INT_AS_REAL, &syntax);
    if (!json)
        return fail(error, EXIT_USAGE, "%s:%d:%d: %s", input->name, syntax.line, syntax.column,
                    syntax.text);
    Model model = {source, json, .error = error};
    add_all(&model);
    strings_free(&model.keys_read);
    json_decref(json);
    return !model.failed;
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

static json_t *scalar_json(const Node *node) {
    double number = 0;
    Error ignored;
    if (node->kind != NODE_SCALAR || listed_loosely(node->text, "null ~"))
        return json_null();
    return parse_real(node->text, &number, &ignored) ? json_real(number)
                                                     : json_string_nocheck(node->text);
}

static json_t *value_json(const Node *node) {
    if (node->kind != NODE_LIST)
        return scalar_json(node);
    json_t *list = json_array();
    for (size_t i = 0; i < node->count; i++)
        json_array_append_new(list, scalar_json(node->items[i]));
    return list;
}

// A real config has many keys that do not matter, but one that is written by hand has typos.
static bool check_keys_were_read(const Node *config, Strings *keys_read, Error *error) {
    *APPEND(keys_read->items, keys_read->count) = NULL;
    return node_check_keys(config, (const char *const *)keys_read->items, error);
}

bool source_read_inline_model(Source *source, const Node *config, Error *error) {
    json_t *json = json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < config->count; i++) {
        json_object_set_new_nocheck(json, config->keys[i]->text, value_json(config->items[i]));
        if (config->items[i]->kind == NODE_MAP)
            ok =
                fail_at(config->items[i], error, "write the language model's keys without nesting");
    }
    char *place = formatted("%s:%zu:%zu", config->file, config->line, config->column);
    source->input.name = place;
    Model model = {source, json, .failed = !ok, .error = error};
    add_all(&model);
    ok = !model.failed && check_keys_were_read(config, &model.keys_read, error);
    if (ok && source->summary.remark_count)
        summary_print(&source->summary, place);
    strings_free(&model.keys_read);
    json_decref(json);
    free(place);
    return ok;
}
