#include "workload/models/model.h"

#include "base/number.h"
#include "workload/gemm_call.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { MOST_LAYERS = 10000, LARGEST_SIZE = 1 << 24, VOCABULARY_PADDING = 64 };

void model_fail(Model *model, const char *format, ...) {
    if (model->failed)
        return;
    model->failed = true;
    char cause[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set(model->error, EXIT_USAGE, "%s: %s", model->source->input.name, cause);
}

bool model_has(const Model *model, unsigned trait) {
    return model->architecture->traits & trait;
}

json_t *config_find(Model *model, const char *keys) {
    Strings spellings = {0};
    strings_add_split(&spellings, keys, ' ');
    json_t *found = NULL;
    for (size_t i = 0; i < spellings.count; i++) {
        json_t *value = json_object_get(model->config, spellings.items[i]);
        found = found || json_is_null(value) ? found : value;
        if (!strings_contain(&model->keys_read, spellings.items[i]))
            strings_add(&model->keys_read, spellings.items[i]);
    }
    strings_free(&spellings);
    return found;
}

int64_t config_integer(Model *model, const char *keys, int64_t least, int64_t fallback) {
    const json_t *json = config_find(model, keys);
    int length = (int)strcspn(keys, " ");
    double value = json_is_number(json) ? json_number_value(json) : -1;
    Error ignored;
    if (json_is_string(json) && !parse_real(json_string_value(json), &value, &ignored))
        value = -1;
    if (value >= (double)least && value <= LARGEST_SIZE && value == trunc(value))
        return (int64_t)value;
    if (json)
        model_fail(model, "'%.*s' must be a whole number from %" PRId64 " to %d", length, keys,
                   least, LARGEST_SIZE);
    else if (fallback == REQUIRED)
        model_fail(model, "'%.*s' is missing", length, keys);
    return fallback == REQUIRED ? 1 : fallback;
}

bool config_truth(Model *model, const char *key, bool fallback) {
    const json_t *json = config_find(model, key);
    bool value = json ? json_is_true(json) : fallback;
    Error ignored;
    if (json && !json_is_boolean(json) &&
        !(json_is_string(json) && parse_truth(json_string_value(json), &value, &ignored)))
        model_fail(model, "'%s' must be true or false", key);
    return value;
}

int64_t config_layers(Model *model, const char *keys, int64_t fallback) {
    int64_t layers = config_integer(model, keys, 1, fallback);
    if (layers > MOST_LAYERS)
        model_fail(model, "more than %d layers", MOST_LAYERS);
    return smaller(layers, MOST_LAYERS);
}

int64_t model_share(Model *model, int64_t whole, const char *what) {
    if (whole % model->tp != 0)
        model_fail(model, "tp %" PRId64 " does not divide %s, %" PRId64, model->tp, what, whole);
    return ceil_div(whole, model->tp);
}

void model_begin_layer(Model *model, Record *record, const char *name, int64_t count) {
    record_begin(record, model->source, 0);
    record->name = name;
    record->count = count;
    model->problems++;
    if (model->counting || model->failed)
        record_decline(record, "not wanted");
}

void model_end_layer(Model *model, Record *record) {
    if (model->counting || model->failed)
        return;
    if (record->verdict == RECORD_MALFORMED)
        model_fail(model, "%s: %s", record->name, record->cause.text);
    else
        model->failed = !record_end(record, model->error);
}

static void add_gemm(Model *model, const char *name, const char *suffix, GemmCall call,
                     int64_t count) {
    char whole_name[96];
    snprintf(whole_name, sizeof whole_name, "%s%s", name, suffix);
    Record record;
    model_begin_layer(model, &record, whole_name, count);
    call.dtype = model->dtype;
    gemm_call_add(&call, &record, "align out");
    model_end_layer(model, &record);
}

// The gradient of a factor is stored as the factor is, so for a transposed B it is the transpose.
static void add_gradients(Model *model, const char *name, const GemmCall *forward, int64_t count,
                          const char *a_suffix, const char *b_suffix) {
    GemmCall of_a = *forward, of_b = *forward;
    of_a.bias = of_b.bias = false;
    of_a.n = forward->k;
    of_a.k = forward->n;
    of_a.b.transposed = !forward->b.transposed;
    add_gemm(model, name, a_suffix, of_a, count);

    of_b.m = forward->b.transposed ? forward->n : forward->k;
    of_b.n = forward->b.transposed ? forward->k : forward->n;
    of_b.k = forward->m;
    of_b.a.transposed = true;
    of_b.b.transposed = false;
    add_gemm(model, name, b_suffix, of_b, count);
}

void model_add_linear(Model *model, Linear layer) {
    if (layer.count == 0)
        return;
    GemmCall call = gemm_call_begin();
    call.m = layer.rows;
    call.n = layer.outputs;
    call.k = layer.inputs;
    call.b.transposed = !model->row_major_weights;
    call.bias = layer.bias;
    add_gemm(model, layer.name, "", call, layer.count);
    if (model->training)
        add_gradients(model, layer.name, &call, layer.count, ".grad-input", ".grad-weight");
}

void model_add_attention(Model *model, Attention attention) {
    if (!model->attention)
        return;
    char name[64];
    GemmCall call = gemm_call_begin();
    call.batch = attention.heads;
    call.m = attention.queries;
    for (int values = 0; values < 2; values++) {
        snprintf(name, sizeof name, "%sattention-%s", attention.prefix,
                 values ? "values" : "scores");
        call.n = values ? attention.value_width : attention.keys;
        call.k = values ? attention.keys : attention.key_width;
        call.b.transposed = !values;
        add_gemm(model, name, "", call, attention.count);
        if (model->training)
            add_gradients(model, name, &call, attention.count,
                          values ? ".grad-scores" : ".grad-query",
                          values ? ".grad-value" : ".grad-key");
    }
}

void model_add_mlp(Model *model, Mlp mlp) {
    if (mlp.count == 0)
        return;
    int64_t width = model_share(model, mlp.width, "the intermediate size");
    char name[64];
    snprintf(name, sizeof name, "%s%s", mlp.prefix, mlp.gated ? "gate-up" : "up");
    model_add_linear(model, (Linear){name, mlp.rows, mlp.hidden, mlp.gated ? 2 * width : width,
                                     mlp.count, mlp.bias});
    snprintf(name, sizeof name, "%sdown", mlp.prefix);
    model_add_linear(model, (Linear){name, mlp.rows, width, mlp.hidden, mlp.count, mlp.bias});
}

bool model_predicts_tokens(Model *model) {
    const char *name = model->class_name;
    if (!name || strstr(name, "LMHead") || ends_with(name, "LM") || strstr(name, "Generation") ||
        strstr(name, "PreTraining"))
        return true;
    source_remark(model->source, REMARK_LEFT_OUT,
                  "the pooler and task head of %.80s, if it has any", name);
    return false;
}

void model_add_vocabulary(Model *model, int64_t hidden, bool bias) {
    int64_t words = config_integer(model, "vocab_size", 1, REQUIRED);
    if (model->tp > 1)
        words = model_share(model, round_up(words, VOCABULARY_PADDING), "the padded vocabulary");
    // It shares the embedding's table, which has a row for each word in every framework.
    bool row_major_weights = model->row_major_weights;
    model->row_major_weights = false;
    model_add_linear(model, (Linear){"vocabulary", model->tokens, hidden, words, 1, bias});
    model->row_major_weights = row_major_weights;
}
