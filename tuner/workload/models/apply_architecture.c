// Gives a description's names their values. A name is evaluated when an expression first needs it,
// so keys may come in any order, and one that concerns only absent layers is never looked at.
#include "base/files.h"
#include "workload/models/model.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

enum { LARGEST_SIZE = 1 << 24, LONGEST_TEXT = 1000 };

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

static void blame(Model *model, const Node *node, const char *cause) {
    model_fail(model, "%s:%zu:%zu: %s", node->file, node->line, node->column, cause);
}

void model_choose_layer(Model *model, int64_t layer) {
    model->variables[VAR_LAYER] = whole(layer);
    memset(model->states, UNKNOWN, model->description.count * sizeof *model->states);
}

static Number resolve(Model *model, const Clause *clause);

static Number evaluate(Model *model, const Clause *clause, Attribute attribute) {
    const Formula *formula = &clause->formulas[attribute];
    for (size_t i = 0; i < formula->use_count; i++)
        resolve(model, &model->description.clauses[formula->uses[i]]);
    Number value = whole(1);
    Error error;
    if (!model->failed && !expr_evaluate(formula->expr, model->variables, &value, &error))
        blame(model, clause->nodes[attribute], error.text);
    return model->failed ? whole(1) : value;
}

static int64_t rounded_down(Number value) {
    return value.is_real ? (int64_t)fmax(-1, fmin(floor(value.real), 0x1p62)) : value.integer;
}

int64_t model_attribute(Model *model, const Clause *clause, Attribute attribute, int64_t fallback) {
    return clause->nodes[attribute] ? rounded_down(evaluate(model, clause, attribute)) : fallback;
}

// Follows a path such as block_configs.ffn.no_op. A list on the way has an item for each layer,
// unless the path names one, as architectures.0 does.
static json_t *follow(Model *model, json_t *json, const char *path, bool keeps_list) {
    size_t layer = (size_t)model->variables[VAR_LAYER].integer;
    for (const char *at = path; json && *at; at += *at == '.') {
        char name[128];
        size_t length = strcspn(at, ".");
        snprintf(name, sizeof name, "%.*s", (int)length, at);
        at += length;
        json = json_is_array(json) ? json_array_get(json, strtoul(name, NULL, 10))
                                   : json_object_get(json, name);
        if (!json_is_array(json) || (*at ? isdigit((unsigned char)at[1]) : keeps_list))
            continue;
        if (layer >= json_array_size(json) && json_array_size(json))
            model_fail(model, "'%s' has no item for layer %zu", name, layer);
        json = json_array_get(json, layer);
    }
    return json;
}

// transformers saves what differs for some layers under their numbers, padded with zeros.
static json_t *layer_overrides(const Model *model) {
    const char *number = NULL;
    json_t *overrides = NULL, *all = json_object_get(model->config, "per_layer_config");
    json_object_foreach(all, number, overrides) {
        if (strtoll(number, NULL, 10) == model->variables[VAR_LAYER].integer)
            return overrides;
    }
    return NULL;
}

static const Node *spellings(const Clause *key) {
    return key->nodes[ATTR_FROM] ? key->nodes[ATTR_FROM] : key->name;
}

// The first spelling that has a value. Failing that, a null or nothing.
static json_t *look_up(Model *model, const Clause *key, const char **spelling) {
    json_t *const places[] = {layer_overrides(model), model->config}, *found = NULL;
    size_t count = node_length(spellings(key));
    for (size_t i = 0; i < 2 * count && (!found || json_is_null(found)); i++) {
        *spelling = node_item(spellings(key), i % count)->text;
        json_t *json = follow(model, places[i / count], *spelling,
                              key->nodes[ATTR_CONTAINS] || key->nodes[ATTR_LENGTH]);
        found = json ? json : found;
    }
    return found;
}

// Of a list of numbers, or of a text such as "3,4,5".
static bool contains(const json_t *list, int64_t number) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_number_value(json_array_get(list, i)) == (double)number)
            return true;
    for (const char *at = json_string_value(list); at && *at; at = strchr(at + 1, ','))
        if (strtoll(at + (*at == ','), NULL, 10) == number)
            return true;
    return false;
}

// A text that is no word may have a letter for each layer, as "MEM*" has.
static Number read_word(Model *model, const Node *words, const char *key, const char *text) {
    size_t layer = (size_t)model->variables[VAR_LAYER].integer;
    char letter[2] = "";
    copy_string(letter, sizeof letter, layer < strlen(text) ? text + layer : "");
    int64_t value = 0;
    for (size_t i = 0; i < 2 * words->count && !model->failed; i++) {
        size_t at = i % words->count;
        if (fnmatch(words->keys[at]->text, i < words->count ? text : letter, 0) != 0)
            continue;
        model->failed = !node_integer(words->items[at], key, 0, INT32_MAX, &value, model->error);
        return whole(value);
    }
    model_fail(model, "'%s' has '%.200s' at layer %zu, which %s does not describe", key, text,
               layer, file_name(words->file));
    return whole(0);
}

// How the default is written says what else the key may be: 7.0 admits fractions, a whole number
// refuses true and false, and one above 0 refuses 0.
static Number read_number(Model *model, const Clause *key, const char *name, const json_t *json) {
    const char *usual = key->nodes[ATTR_DEFAULT]->text, *text = json_string_value(json);
    bool is_count = !usual[strspn(usual, "0123456789")], truth = json_is_true(json);
    int64_t least = model_attribute(model, key, ATTR_LEAST, is_count && !equal(usual, "0"));
    double value = json_is_number(json) ? json_number_value(json) : -1;
    Error ignored;
    if (text && !parse_real(text, &value, &ignored))
        value = -1;
    if (!is_count && (json_is_boolean(json) || (text && parse_truth(text, &truth, &ignored))))
        return whole(truth);
    if (value >= (double)least && value <= LARGEST_SIZE &&
        (strchr(usual, '.') || value == trunc(value)))
        return strchr(usual, '.') ? real(value) : whole((int64_t)value);
    if (listed(usual, "true false"))
        model_fail(model, "'%s' must be true or false", name);
    model_fail(model, "'%s' must be a %snumber from %" PRId64 " to %d", name,
               strchr(usual, '.') ? "" : "whole ", least, LARGEST_SIZE);
    return whole(1);
}

static Number read_key(Model *model, const Clause *key) {
    const char *name = key->name->text;
    const json_t *json = look_up(model, key, &name);
    if (!json || json_is_null(json)) {
        Attribute source = json && key->nodes[ATTR_NULL] ? ATTR_NULL : ATTR_DEFAULT;
        Number value = evaluate(model, key, source);
        if (value.integer > 1 && !key->formulas[source].use_count && !model->failed)
            source_remark(model->source, REMARK_ASSUMED, "%s %" PRId64 ", its default",
                          key->name->text, value.integer);
        return value;
    }
    if (key->nodes[ATTR_CONTAINS])
        return whole(contains(json, model_attribute(model, key, ATTR_CONTAINS, 0)));
    if (model_attribute(model, key, ATTR_LENGTH, false))
        return whole(
            (int64_t)(json_array_size(json) + json_object_size(json) + json_string_length(json)));
    if (key->nodes[ATTR_WORDS] && json_is_string(json))
        return read_word(model, key->nodes[ATTR_WORDS], name, json_string_value(json));
    return read_number(model, key, name, json);
}

// One rank's share, if the value is split among several.
static Number derive(Model *model, const Clause *clause) {
    int64_t value = model_attribute(model, clause, ATTR_VALUE, 0);
    int64_t ranks = larger(1, model_attribute(model, clause, ATTR_RANKS, 1));
    const Node *what = clause->nodes[ATTR_WHAT];
    if (value % ranks != 0)
        model_fail(model, "tp %" PRId64 " does not divide %s, %" PRId64, ranks,
                   (what ? what : clause->name)->text, value);
    return whole(value / ranks);
}

static Number resolve(Model *model, const Clause *clause) {
    size_t index = (size_t)(clause - model->description.clauses);
    if (model->states[index] == EVALUATING)
        blame(model, clause->name, "this depends on itself");
    if (model->states[index] == UNKNOWN) {
        model->states[index] = EVALUATING;
        model->variables[BUILT_IN_VARS + index] =
            (clause->section == KEYS ? read_key : derive)(model, clause);
        model->states[index] = KNOWN;
    }
    return model->variables[BUILT_IN_VARS + index];
}

int64_t model_depth(Model *model) {
    return rounded_down(resolve(model, model->description.depth));
}

static const Node *chosen_text(Model *model, const Clause *clause) {
    size_t choice = (size_t)model_attribute(model, clause, ATTR_CHOICE, 0);
    if (choice >= node_length(clause->nodes[ATTR_TEXT]))
        blame(model, clause->name, "its choice is no place in its list");
    return model->failed ? NULL : node_item(clause->nodes[ATTR_TEXT], choice);
}

static void expand(Model *model, const Node *text, int depth, Text *out) {
    for (const char *at = text ? text->text : ""; *at && !model->failed; at++) {
        char name[64];
        int length = 0;
        if (sscanf(at, "<%63[A-Za-z0-9_]>%n", name, &length) != 1 || !length) {
            text_add_bytes(out, at, 1);
            continue;
        }
        at += length - 1;
        const Clause *named = description_find(&model->description, KEYS, name);
        if (depth > 8 || out->length > LONGEST_TEXT)
            blame(model, text, "this text is too long, or contains itself");
        else if (equal(name, "layer"))
            text_printf(out, "%" PRId64, model->variables[VAR_LAYER].integer);
        else if (!named)
            blame(model, text, "a <name> here is no key, value or text");
        else if (named->section == TEXTS)
            expand(model, chosen_text(model, named), depth + 1, out);
        else
            text_printf(out, "%.15g", number_real(resolve(model, named)));
    }
}

char *model_expand(Model *model, const Node *text) {
    Text out = {0};
    expand(model, text, 0, &out);
    return text_take(&out);
}

void model_list_keys(const Model *model, Strings *keys) {
    for (size_t i = 0; i < model->description.count; i++) {
        const Clause *key = &model->description.clauses[i];
        for (size_t j = 0; key->section == KEYS && j < node_length(spellings(key)); j++) {
            strings_add(keys, node_item(spellings(key), j)->text);
            *strchrnul(keys->items[keys->count - 1], '.') = '\0';
        }
    }
}
