// ONNX models: unpacks the file, gives its symbolic axes their sizes, and walks the graph.
#include "base/number.h"
#include "workload/onnx/graph.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MEBIBYTES = 2048, MOST_STACK_BYTES = 1 << 19, MOST_OPTIONS = 32 };

// Something that the settings give several values of: a symbolic axis, the type or the layout.
typedef struct {
    const char *name;
    const Strings *values;
    const char *value;
} Option;

enum { DTYPE, LAYOUT, BATCH, FIRST_NAMED_AXIS };

typedef struct {
    Graph graph;
    const Onnx__GraphProto *proto;
    Option options[MOST_OPTIONS];
    int option_count;
    Strings batch_names;
    Graph weights, declared; // the initializers, and the shapes that the file states
} Onnx;

static const Onnx__TypeProto__Tensor *tensor_type(const Onnx__ValueInfoProto *info) {
    bool is_tensor =
        info->name && info->type && info->type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    return is_tensor && info->type->tensor_type && info->type->tensor_type->shape
               ? info->type->tensor_type
               : NULL;
}

static bool is_fixed(const Onnx__TensorShapeProto__Dimension *axis) {
    return axis->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE &&
           axis->dim_value >= 0;
}

static const char *symbol_of(const Onnx__TensorShapeProto__Dimension *axis) {
    bool named =
        axis->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM && axis->dim_param;
    return named ? axis->dim_param : "";
}

static const Option *find_axis(const Onnx *onnx, const char *name) {
    for (int i = FIRST_NAMED_AXIS; i < onnx->option_count; i++)
        if (equal(onnx->options[i].name, name))
            return &onnx->options[i];
    return strings_contain(&onnx->batch_names, name) ? &onnx->options[BATCH] : NULL;
}

// An input's first axis is the batch, unless the settings know it by its name.
static bool add_symbol(Onnx *onnx, const char *input_name, size_t index, const char *symbol,
                       Error *error) {
    if (find_axis(onnx, symbol) && (*symbol || index == 0))
        return true;
    char *setting = formatted(AXIS_SETTING "%s", symbol);
    const Strings *values = settings_for_model(onnx->graph.source->settings, setting);
    free(setting);
    if (values && onnx->option_count < MOST_OPTIONS)
        onnx->options[onnx->option_count++] = (Option){symbol, values};
    else if (index == 0)
        strings_add(&onnx->batch_names, symbol);
    else if (*symbol)
        return fail(error, EXIT_USAGE,
                    "the input '%.200s' has the symbolic axis '%.200s'; give its size, as in "
                    "--axis '%.200s=128'",
                    input_name, symbol, symbol);
    else
        return fail(error, EXIT_USAGE,
                    "axis %zu of the input '%.200s' has neither a size nor a name", index,
                    input_name);
    return true;
}

static bool check_batch(const Onnx *onnx, int64_t fixed, Error *error) {
    const Strings *sizes = onnx->options[BATCH].values;
    if (onnx->batch_names.count && !sizes)
        source_remark(onnx->graph.source, REMARK_ASSUMED, "a batch of 1; --batch chooses others");
    for (size_t i = 0; !onnx->batch_names.count && sizes && i < sizes->count; i++) {
        int64_t size = 0;
        if (!parse_whole(sizes->items[i], 1, &size, error) || size != fixed)
            return fail(error, EXIT_USAGE,
                        "the batch cannot be %s: the model fixes it at %" PRId64
                        "; export it with a symbolic first axis",
                        sizes->items[i], fixed);
    }
    return true;
}

static bool find_options(Onnx *onnx, Error *error) {
    Settings *settings = onnx->graph.source->settings;
    onnx->options[DTYPE].values = settings_for_model(settings, "dtype");
    onnx->options[LAYOUT].values = settings_for_model(settings, "layout");
    onnx->options[BATCH].values = settings_for_model(settings, "batch");
    onnx->option_count = FIRST_NAMED_AXIS;
    int64_t fixed_batch = 0;
    for (size_t i = 0; i < onnx->proto->n_input; i++) {
        const Onnx__ValueInfoProto *info = onnx->proto->input[i];
        const Onnx__TypeProto__Tensor *type = tensor_type(info);
        if (!type || graph_find(&onnx->weights, info->name)->known)
            continue;
        for (size_t j = 0; j < type->shape->n_dim; j++) {
            const Onnx__TensorShapeProto__Dimension *axis = type->shape->dim[j];
            if (is_fixed(axis))
                fixed_batch = fixed_batch || j ? fixed_batch : axis->dim_value;
            else if (!add_symbol(onnx, info->name, j, symbol_of(axis), error))
                return false;
        }
    }
    return check_batch(onnx, fixed_batch, error);
}

static Value declared_value(const Onnx *onnx, const Onnx__ValueInfoProto *info, bool is_input) {
    const Onnx__TypeProto__Tensor *type = tensor_type(info);
    Value value = {.known = type != NULL, .type = type ? type->elem_type : 0};
    for (size_t i = 0; type && value.known && i < type->shape->n_dim; i++) {
        const Onnx__TensorShapeProto__Dimension *axis = type->shape->dim[i];
        const Option *option =
            is_input || *symbol_of(axis) ? find_axis(onnx, symbol_of(axis)) : NULL;
        int64_t size = is_fixed(axis) ? axis->dim_value : 1;
        Error ignored;
        if (!is_fixed(axis))
            value.known =
                option && (!option->value || parse_whole(option->value, 1, &size, &ignored));
        value.known &= value_add_axis(&value, size);
    }
    return value;
}

static void define_declared(Onnx *onnx, Graph *graph, Onnx__ValueInfoProto **infos, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Value value = declared_value(onnx, infos[i], graph == &onnx->graph);
        graph_define(graph, infos[i]->name, &value);
    }
}

static void define_weights(Graph *graph, const Onnx__GraphProto *proto) {
    for (size_t i = 0; i < proto->n_initializer; i++) {
        Value value = value_of_tensor(proto->initializer[i]);
        graph_define(graph, proto->initializer[i]->name, &value);
    }
}

static const Rule *find_rule(const Graph *graph) {
    const Rule *const tables[] = {element_rules, shape_rules};
    for (size_t i = 0; i < 2; i++)
        for (const Rule *rule = tables[i]; rule->op_types; rule++)
            if (node_is(graph, rule->op_types))
                return rule;
    return NULL;
}

static void infer(Graph *graph, Value *output) {
    for (size_t i = 0; i < graph->node->n_input; i++) {
        if (has_input(graph, i) && !input(graph, i)->known) {
            output->lost_at = input(graph, i)->lost_at;
            return;
        }
    }
    const Rule *rule = find_rule(graph);
    output->known = rule && rule->infer(graph, output);
}

static void decline_layers(Graph *graph, Onnx__NodeProto *const *nodes, size_t count,
                           const char *where);

// Which branch runs, and how often a loop does, depends on the data.
static void decline_subgraphs(Graph *graph, const Onnx__NodeProto *node) {
    for (size_t i = 0; i < node->n_attribute; i++) {
        const Onnx__GraphProto *inner = node->attribute[i]->g;
        if (inner)
            decline_layers(graph, inner->node, inner->n_node, "a branch or a loop");
    }
}

static void decline_layers(Graph *graph, Onnx__NodeProto *const *nodes, size_t count,
                           const char *where) {
    for (size_t i = 0; i < count; i++) {
        graph->node = nodes[i];
        if (nodes[i]->op_type && node_is_layer(graph)) {
            Record record;
            Error never;
            record_begin(&record, graph->source, 0);
            record_decline(&record, "layers inside %s", where);
            record_end(&record, &never);
        }
        decline_subgraphs(graph, nodes[i]);
    }
}

static bool read_node(Onnx *onnx, const Onnx__NodeProto *node, Error *error) {
    Graph *graph = &onnx->graph;
    if (!node->op_type || node->n_output == 0)
        return true;
    graph->node = node;
    Value first = {0};
    if (!node_is_layer(graph))
        infer(graph, &first);
    else if (!layer_read(graph, &first, error))
        return false;
    const Value lost = {.lost_at = first.lost_at ? first.lost_at : node->op_type};
    graph_define(graph, node->output[0], &first);
    for (size_t i = 0; i < node->n_output; i++) {
        const Value *declared = graph_find(&onnx->declared, node->output[i]);
        if (!graph_find(graph, node->output[i])->known)
            graph_define(graph, node->output[i], declared->known ? declared : &lost);
    }
    decline_subgraphs(graph, node);
    return true;
}

// Each digit of `number` picks one option's value.
static bool read_combination(Onnx *onnx, int64_t number, Error *error) {
    for (int i = onnx->option_count; i-- > 0;) {
        Option *option = &onnx->options[i];
        if (option->values) {
            option->value = option->values->items[number % (int64_t)option->values->count];
            number /= (int64_t)option->values->count;
        }
    }
    const char *layout = onnx->options[LAYOUT].value;
    const Onnx__GraphProto *proto = onnx->proto;
    onnx->graph.dtype = onnx->options[DTYPE].value;
    onnx->graph.layout = layout && listed_loosely(layout, "nhwc") ? "nhwc" : NULL;
    define_declared(onnx, &onnx->declared, proto->value_info, proto->n_value_info);
    define_declared(onnx, &onnx->declared, proto->output, proto->n_output);
    define_declared(onnx, &onnx->graph, proto->input, proto->n_input);
    define_weights(&onnx->graph, proto);
    bool ok = true;
    for (size_t i = 0; ok && i < proto->n_node; i++)
        ok = read_node(onnx, proto->node[i], error);
    graph_clear(&onnx->graph);
    graph_clear(&onnx->declared);
    return ok;
}

static int64_t count_layers(Onnx *onnx) {
    int64_t layers = 0;
    for (size_t i = 0; i < onnx->proto->n_node; i++) {
        onnx->graph.node = onnx->proto->node[i];
        layers += onnx->graph.node->op_type && node_is_layer(&onnx->graph);
    }
    return larger(layers, 1);
}

static bool read_model(Source *source, const Onnx__ModelProto *model, Error *error) {
    Onnx onnx = {.graph = {source}, .proto = model->graph};
    define_weights(&onnx.weights, onnx.proto);
    bool ok = find_options(&onnx, error);
    int64_t combinations = 1;
    for (int i = 0; i < onnx.option_count; i++)
        if (onnx.options[i].values)
            combinations = capped_product(combinations, (int64_t)onnx.options[i].values->count);
    ok = (ok && source_reserve(source, capped_product(combinations, count_layers(&onnx)), error)) ||
         fail_within(error, "%s", source->input.name);
    for (int64_t number = 0; ok && number < combinations; number++)
        ok = read_combination(&onnx, number, error);
    for (size_t i = 0; ok && i < model->n_functions; i++)
        decline_layers(&onnx.graph, model->functions[i]->node, model->functions[i]->n_node,
                       "the model's own functions; inline them first");
    graph_clear(&onnx.weights);
    strings_free(&onnx.batch_names);
    return ok;
}

// protobuf-c recurses once for each nested message and has no limit of its own, but it allocates at
// each level, so refusing memory deep in the stack ends it cleanly.
static void *allocate_unless_deep(void *stack_start, size_t bytes) {
    intptr_t used = (intptr_t)stack_start - (intptr_t)__builtin_frame_address(0);
    return used > MOST_STACK_BYTES ? NULL : malloc(bytes);
}

static void release(void *stack_start, void *memory) {
    (void)stack_start;
    free(memory);
}

static bool read_onnx(Source *source, Error *error) {
    Input *input = &source->input;
    if (!input_read_all(input, MOST_MEBIBYTES, error))
        return false;
    ProtobufCAllocator allocator = {allocate_unless_deep, release, __builtin_frame_address(0)};
    Onnx__ModelProto *model = onnx__model_proto__unpack(&allocator, input->text.length,
                                                        (const uint8_t *)input->text.data);
    bool ok =
        model && model->graph
            ? read_model(source, model, error)
            : fail(error, EXIT_USAGE, "%s: the ONNX model is cut short, damaged or nested too deep",
                   input->name);
    if (model)
        onnx__model_proto__free_unpacked(model, &allocator);
    return ok;
}

// The format has no signature, but every writer starts with ir_version and then another field.
static bool recognises(const Source *source) {
    const Text *head = &source->input.text;
    return head->length > 2 && head->data[0] == 0x08 && head->data[1] > 0 && head->data[1] < 0x20 &&
           head->data[2] && strchr("\x12\x1a\x22\x28\x32\x3a\x42", head->data[2]);
}

const Format onnx_format = {"onnx", true, recognises, read_onnx};
