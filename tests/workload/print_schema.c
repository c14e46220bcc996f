// Prints schema/sweep.schema.json as the field tables would have it.
#include "workload/spelling.h"

#include <jansson.h>
#include <stdlib.h>

static json_t *definitions;

static json_t *reference(const char *name) {
    return json_pack("{ss+}", "$ref", "#/definitions/", name);
}

// Defines `name` as one such value, or a list of them. Lists may nest.
static json_t *choices(const char *name, json_t *value) {
    json_object_set_new(definitions, name,
                        json_pack("{s[o{sssiso}]}", "anyOf", value, "type", "array", "minItems", 1,
                                  "items", reference(name)));
    return reference(name);
}

static json_t *of_type(const char *type) {
    return json_pack("{ss}", "type", type);
}

static json_t *integers(int64_t least, bool per_axis) {
    json_t *kinds =
        json_pack("[{sssI}o]", "type", "integer", "minimum", (json_int_t)least, reference("range"));
    json_array_append_new(kinds, json_pack("{ssss}", "type", "string", "pattern",
                                           per_axis ? "^[0-9]+(x[0-9]+)*$" : "^[0-9]+$"));
    char *name = formatted("%s_from_%d", per_axis ? "axes" : "integers", (int)least);
    json_t *schema = choices(name, json_pack("{so}", "anyOf", kinds));
    free(name);
    return schema;
}

static json_t *words(const Word *word) {
    json_t *names = json_array();
    Text name = {0};
    for (; word->name; word++) {
        json_array_append_new(names, json_string(word->name));
        text_printf(&name, "%s%s", name.length ? "_" : "", word->name);
    }
    json_t *schema = choices(name.data, json_pack("{so}", "enum", names));
    text_free(&name);
    return schema;
}

static json_t *values_of(const Field *field) {
    if (field->is_block)
        return choices("blocks",
                       json_pack("{ssss}", "type", "string", "pattern", "^([0-9]+x[0-9]+|none)$"));
    switch (field->kind) {
    case FIELD_INTEGER:
    case FIELD_AXES:
        return integers(field->least, field->kind == FIELD_AXES);
    case FIELD_REAL:
        return choices("numbers",
                       json_pack("{s[oo]}", "anyOf", of_type("number"), reference("range")));
    case FIELD_WORD:
        return words(field->words);
    case FIELD_BOOLEAN:
        return choices("booleans", of_type("boolean"));
    default:
        return choices("texts", of_type("string"));
    }
}

static json_t *described(const char *help, json_t *schema) {
    return json_pack("{sss[o]}", "description", help, "allOf", schema);
}

static json_t *closed_object(json_t *properties) {
    return json_pack("{sssosb}", "type", "object", "properties", properties, "additionalProperties",
                     false);
}

// The keys of every entry. `self` is its definition, which its shapes follow too.
static json_t *common_keys(const char *self) {
    char *shapes = formatted("%s_shapes", self);
    json_t *keys = json_pack(
        "{sosososo}", "name", described("of the layer", of_type("string")), "count",
        described("how often the model runs it",
                  json_pack("{sssi}", "type", "integer", "minimum", 1)),
        "origin", described("the key under which a library logged the call", of_type("string")),
        "shapes", described("combinations that belong together", choices(shapes, reference(self))));
    free(shapes);
    return keys;
}

static void define_operation(const Op *op) {
    json_t *keys = common_keys(op->name);
    json_object_set_new(keys, "op", json_pack("{ss}", "const", op->name));
    for (int i = 0; i < op->field_count; i++)
        json_object_set_new(keys, op->fields[i].name,
                            described(op->fields[i].help, values_of(&op->fields[i])));
    json_object_set_new(definitions, op->name, closed_object(keys));
}

// The defaults, and an entry with `model` or `import`, may also have any operation's fields.
static json_t *any_entry(void) {
    json_t *keys = common_keys("any"), *ops = json_array();
    for (size_t i = 0; op_at(i); i++) {
        json_array_append_new(ops, json_string(op_at(i)->name));
        for (const Field *field = op_at(i)->fields; field->name; field++) {
            if (!json_object_get(keys, field->name))
                json_object_set_new(keys, field->name, json_pack("{s[]}", "anyOf"));
            json_t *kinds = json_object_get(json_object_get(keys, field->name), "anyOf"),
                   *kind = values_of(field);
            if (!json_equal(kind, json_array_get(kinds, 0)))
                json_array_append(kinds, kind);
            json_decref(kind);
        }
    }
    const struct {
        const char *key, *help;
        json_t *schema;
    } more[] = {
        {"op", "the operation", json_pack("{so}", "enum", ops)},
        {"model", "a config.json or an ONNX file, or the keys of a config.json",
         choices("models", json_pack("{s[ss]}", "type", "string", "object"))},
        {"import", "any workload file", reference("texts")},
        {"tokens", "in one step of the model", integers(1, false)},
        {"tp", "ranks of tensor parallelism", integers(1, false)},
        {"context", "tokens attended to", integers(1, false)},
        {"ep", "ranks of expert parallelism", integers(1, false)},
        {"experts", "one grouped product for the routed experts, or a gemm for each",
         choices("forms", json_pack("{s[ss]}", "enum", "grouped", "separate"))},
        {"sampled", "the most rows that reach the vocabulary", integers(1, false)},
        {"quantization", "in place of the checkpoint's own",
         choices("schemes", json_pack("{s[ssssssss]}", "enum", "none", "fp8", "fp8-channel",
                                      "fp8-block", "int8", "mxfp4", "nvfp4", "int4"))},
        {"training", "add the gradients", reference("booleans")},
        {"attention", "add attention's batched GEMMs", reference("booleans")},
        {"model_type", "a known architecture with the same layers", of_type("string")},
        {"axes", "sizes of an ONNX model's symbolic axes",
         json_pack("{ssso}", "type", "object", "additionalProperties", integers(0, false))},
        {"columns", "of a table without a header", reference("texts")},
        {"transA", "for a BLAS table that lacks it", json_pack("{s[sss]}", "enum", "N", "T", "C")},
        {"transB", "for a BLAS table that lacks it", json_pack("{s[sss]}", "enum", "N", "T", "C")},
    };
    for (size_t i = 0; i < sizeof more / sizeof more[0]; i++)
        json_object_set_new(keys, more[i].key, described(more[i].help, more[i].schema));
    return closed_object(keys);
}

static json_t *entry(void) {
    json_t *rules = json_pack("[o]", reference("any"));
    for (size_t i = 0; op_at(i); i++)
        json_array_append_new(rules, json_pack("{s{s{s{ss}}s[s]}so}", "if", "properties", "op",
                                               "const", op_at(i)->name, "required", "op", "then",
                                               reference(op_at(i)->name)));
    return json_pack("{so}", "allOf", rules);
}

// A line for each key of a definition, so that a new field is one line of a diff.
static void print(json_t *json, int depth) {
    const char *key = NULL, *separator = "{";
    json_t *value = NULL;
    json_object_foreach(json, key, value) {
        printf("%s\n%*s\"%s\": ", separator, 2 * depth + 2, "", key);
        if (listed(key, "properties definitions") || json_object_get(value, "properties"))
            print(value, depth + 1);
        else
            json_dumpf(value, stdout, JSON_ENCODE_ANY);
        separator = ",";
    }
    printf("\n%*s}%s", 2 * depth, "", depth ? "" : "\n");
}

int main(void) {
    definitions = json_object();
    json_t *range = closed_object(json_pack("{sososos{sssi}}", "from", of_type("integer"), "to",
                                            of_type("integer"), "step", of_type("integer"), "times",
                                            "type", "integer", "minimum", 2));
    json_object_set_new(range, "required", json_pack("[ss]", "from", "to"));
    json_object_set_new(definitions, "range", range);
    for (size_t i = 0; op_at(i); i++)
        define_operation(op_at(i));
    json_object_set_new(definitions, "any", any_entry());
    json_t *schema = json_pack("{ssss}", "$schema", "http://json-schema.org/draft-07/schema#",
                               "title", "A gfxtune sweep");
    json_object_update_new(
        schema, closed_object(json_pack(
                    "{sosos{ss}soso}", "name", of_type("string"), "description", of_type("string"),
                    "anchors", "description", "a place for values that aliases refer to",
                    "defaults", reference("any"), "problems", choices("entries", entry()))));
    json_object_set_new(schema, "required", json_pack("[s]", "problems"));
    json_object_set_new(schema, "definitions", definitions);
    print(schema, 0);
    json_decref(schema);
    return 0;
}
