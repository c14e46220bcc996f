// Hugging Face's config.json: the model's layers for each way of running it that is asked for.
#include "workload/quantized/model_schemes.h"

enum { MOST_MEBIBYTES = 64, MOST_INLINE_VALUES = 100000 };

// Python writes NaN, Infinity and lone surrogates, which are not JSON. None can be a size, so they
// are overwritten: the numbers with {}, which a key that is read refuses.
json_t *read_python_json(Input *input, Error *error) {
    if (!input_read_all(input, MOST_MEBIBYTES, error))
        return NULL;
    char *text = input->text.data;
    bool has_nul = strlen(text) < input->text.length;
    pattern_replace("\\\\(u\\Kd|.(*SKIP)(*F))", text, "1");
    pattern_replace("\"(?:[^\"\\\\]++|\\\\.)*+\"?(*SKIP)(*F)|(?-i)NaN|-?Infinity", text, "{} ");
    json_error_t syntax;
    json_t *json =
        json_loadb(text, strlen(text) + has_nul, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &syntax);
    if (!json)
        error_set(error, EXIT_USAGE, "%s:%d:%d: %s", input->name, syntax.line, syntax.column,
                  syntax.text);
    return json;
}

static const char *read_own_type(Model *model) {
    const char *spelling = NULL;
    for (int i = 0; !spelling && i < 4; i++)
        spelling = json_string_value(
            json_object_get(i < 2 ? model->config : model->outer, i % 2 ? "torch_dtype" : "dtype"));
    if (spelling && type_name(spelling))
        return type_name(spelling);
    if (option_text(&model->options, "dtype"))
        return NULL;
    if (spelling)
        model_fail(model, "unknown type '%.200s'; choose one with --dtype", spelling);
    const char *usual =
        model->quantization || option_text(&model->options, "quantization") ? "bf16" : "f32";
    source_remark(model->source, REMARK_ASSUMED,
                  "%s, since the file gives no type; --dtype chooses another", usual);
    return usual;
}

static void take_options(Model *model, bool applies, const char *names) {
    ScopedStrings list = {0};
    strings_add_split(&list, names, ' ');
    for (size_t i = 0; applies && i < list.count; i++)
        options_add(&model->options, settings_find(model->source->settings, list.items[i]));
}

// Returns how many of the options decide which layers there are. Those come first.
static size_t find_options(Model *model) {
    const bool *uses = model->description.uses;
    take_options(model, true, "tp");
    take_options(model, model->description.routes, "ep");
    take_options(model, true, "quantization attention");
    size_t decisive = model->options.count;
    take_options(model, true, "tokens");
    bool has_tokens = model->options.count > decisive;
    bool has_batch = uses[VAR_IMAGES] && settings_find(model->source->settings, "batch");
    if (has_tokens && has_batch)
        source_remark(model->source, REMARK_IGNORED, "batch, since tokens decides it");
    if (uses[VAR_IMAGES] && !has_tokens && !has_batch)
        source_remark(model->source, REMARK_ASSUMED, "one image; --batch chooses more");
    if (!uses[VAR_IMAGES] && !has_tokens) {
        options_add(&model->options, &usual_tokens);
        source_remark(model->source, REMARK_ASSUMED,
                      "1, 16, 128 and 2048 tokens; --tokens chooses others");
    }
    take_options(model, model->description.routes, "experts skew");
    take_options(model, uses[VAR_SAMPLED], "sampled");
    take_options(model, uses[VAR_CONTEXT], "context");
    take_options(model, has_batch && !has_tokens, "batch");
    take_options(model, true, "dtype training layout");
    return decisive;
}

static void apply_options(Model *model, const char *own_type) {
    const ModelOptions *options = &model->options;
    int64_t tokens = option_size(options, "tokens", 0), images = option_size(options, "batch", 1);
    int64_t tp = option_size(options, "tp", 1), ep = option_size(options, "ep", 1);
    model->variables[VAR_TOKENS] = whole(tokens);
    model->variables[VAR_SAMPLED] = whole(smaller(tokens, option_size(options, "sampled", tokens)));
    model->variables[VAR_CONTEXT] = whole(option_size(options, "context", tokens));
    model->variables[VAR_IMAGES] = whole(images);
    model->variables[VAR_TP] = whole(tp);
    model->variables[VAR_EP] = whole(ep);
    if (tp % ep != 0 && ep % tp != 0)
        model_fail(model, "one of tp and ep must be a multiple of the other");
    const char *layout = option_text(options, "layout"), *dtype = option_text(options, "dtype");
    if (layout && !listed_loosely(layout, "rcr rrr nhwc nchw"))
        model_fail(model, "a linear layer's layout is rcr or rrr, not %s", layout);
    model->dtype = dtype ? dtype : own_type;
    source_begin_step(model->source, options, tokens ? tokens : images);
}

static void add_combinations(Model *model) {
    ModelOptions *options = &model->options;
    int64_t alike = options_combinations(options, find_options(model));
    model_read_quantization(model);
    const char *own_type = read_own_type(model);
    for (; options->chosen < options_combinations(options, 0) && !model->failed;
         options->chosen++) {
        apply_options(model, own_type);
        if (options->chosen % alike == 0) {
            model_find_layers(model);
            int64_t products = larger(1, (int64_t)model->layer_count) *
                               (option_is_true(options, "training") ? 3 : 1);
            Error error;
            if (!source_reserve(model->source, capped_product(alike, products), &error))
                model_fail(model, "%s", error.text);
        }
        model_add_layers(model);
    }
    model_tell_coverage(model);
}

// A near relative of a known architecture gives itself away by sizes that no layer needs.
static void name_unused_sizes(Model *model, const Strings *known) {
    const char *size = "_size|(_dims?|heads|_rank|experts|_layers|_width|_gate)$";
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(model->config, key, value) {
        if ((json_number_value(value) > 0 || json_array_size(value) || json_is_true(value)) &&
            matches(size, key) && !strings_contain(known, key) &&
            !strings_match_glob(&model->description.harmless, key))
            source_remark(model->source, REMARK_IGNORED, "%.100s, a size that no layer used", key);
    }
}

// `written` is the mapping of a sweep that it came from, or NULL.
static bool read_model(Source *source, json_t *json, const Node *written, Error *error) {
    Model model = {source, json, json, .error = error};
    model_identify(&model);
    model.variables = allocate(BUILT_IN_VARS + model.description.count, sizeof *model.variables);
    model.states = allocate(1 + model.description.count, sizeof *model.states);
    ScopedStrings known = {0};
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
    description_free(&model.description);
    free(model.variables);
    free(model.states);
    free(model.layers);
    json_decref(model.quantization);
    return !model.failed;
}

static bool read_config(Source *source, Error *error) {
    json_auto_t *json = read_python_json(&source->input, error);
    return json && read_model(source, json, NULL, error);
}

// After a comment or a Markdown fence it is bad JSON, and is best refused as that.
static bool recognises(const Source *source) {
    const char *head = source->input.text.data;
    return matches(AT_FIRST_CONTENT "[{/`]", head) &&
           matches(KEY("model_type|architectures|hidden_size|n_embd|d_model"), head);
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
    json_auto_t *json = json_of(config, &room);
    if (room < 0)
        return fail_at(config, error, "a model may have at most %d values", MOST_INLINE_VALUES);
    ScopedString place = formatted("%s:%zu:%zu", config->file, config->line, config->column);
    source->input.name = place;
    bool ok = read_model(source, json, config, error);
    if (ok && source->summary.remark_count)
        summary_print(&source->summary, place);
    return ok;
}
