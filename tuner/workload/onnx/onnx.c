// ONNX models: unpacks the file, gives its symbolic axes their sizes, and walks the graph.
#include "workload/onnx/graph.h"

#include <inttypes.h>

enum { MOST_MEBIBYTES = 2048, MOST_STACK_BYTES = 1 << 19 };

typedef struct {
    Graph graph;
    const Onnx__GraphProto *proto;
    ModelOptions options;
    int64_t fixed_batch; // where no input has a symbolic one
    Strings batch_names;
    Graph declared; // the shapes that the file states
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

// An axis with no name, or with one that exporters give to all such axes, is called after its
// place, as x:2 is. The caller frees the name.
static char *axis_name(const Onnx__ValueInfoProto *info, size_t index) {
    const Onnx__TensorShapeProto__Dimension *axis = tensor_type(info)->shape->dim[index];
    bool named = axis->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM &&
                 axis->dim_param && *axis->dim_param && !listed(axis->dim_param, "? -1 None");
    return named ? duplicate(axis->dim_param) : formatted("%s:%zu", info->name, index);
}

static bool axis_size(const void *context, const char *name, int64_t *size) {
    const Onnx *onnx = context;
    ScopedString setting = formatted(AXIS_SETTING "%s", name);
    bool is_batch = strings_contain(&onnx->batch_names, name);
    *size = option_size(&onnx->options, is_batch ? "batch" : setting, 1);
    return is_batch || option_text(&onnx->options, setting);
}

// A name may be a formula of others, as "past_sequence_length + sequence_length" is.
static bool find_size(const Onnx *onnx, const char *name, int64_t *size) {
    return axis_size(onnx, name, size) || evaluate_size(name, axis_size, onnx, size, &(Error){0});
}

// An input's first axis is the batch, unless the settings know it by its name. Formulas wait for a
// second pass, which refuses any axis that still has no size.
static bool add_axis(Onnx *onnx, const Onnx__ValueInfoProto *info, size_t index, bool is_last_pass,
                     Error *error) {
    ScopedString name = axis_name(info, index);
    ScopedString setting = formatted(AXIS_SETTING "%s", name);
    options_add(&onnx->options, settings_find(onnx->graph.source->settings, setting));
    int64_t size = 0;
    if (!axis_size(onnx, name, &size) && index == 0 && !strpbrk(name, "+*"))
        strings_add(&onnx->batch_names, name);
    return !is_last_pass || find_size(onnx, name, &size) ||
           fail(error, EXIT_USAGE,
                "the input '%.200s' has the symbolic axis '%.200s'; give its size, as in "
                "--axis '%.200s=128'",
                info->name, name, name);
}

static bool find_options(Onnx *onnx, Error *error) {
    Settings *settings = onnx->graph.source->settings;
    options_add(&onnx->options, settings_find(settings, "dtype"));
    options_add(&onnx->options, settings_find(settings, "layout"));
    options_add(&onnx->options, settings_find(settings, "batch"));
    size_t inputs = onnx->proto->n_input;
    for (size_t i = 0; i < 2 * inputs; i++) {
        const Onnx__ValueInfoProto *info = onnx->proto->input[i % inputs];
        const Onnx__TypeProto__Tensor *type = tensor_type(info);
        if (!type || graph_find(&onnx->graph, info->name)->known)
            continue;
        for (size_t j = 0; j < type->shape->n_dim; j++) {
            const Onnx__TensorShapeProto__Dimension *axis = type->shape->dim[j];
            if (is_fixed(axis))
                onnx->fixed_batch = onnx->fixed_batch || j ? onnx->fixed_batch : axis->dim_value;
            else if (!add_axis(onnx, info, j, i >= inputs, error))
                return false;
        }
    }
    if (onnx->batch_names.count && !option_text(&onnx->options, "batch"))
        source_remark(onnx->graph.source, REMARK_ASSUMED, "a batch of 1; --batch chooses others");
    return true;
}

static void define_declared(Onnx *onnx, Graph *graph, Onnx__ValueInfoProto **infos, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const Onnx__TypeProto__Tensor *type = tensor_type(infos[i]);
        Value value = {.known = type != NULL, .type = type ? type->elem_type : 0};
        for (size_t j = 0; type && value.known && j < type->shape->n_dim; j++) {
            ScopedString name = axis_name(infos[i], j);
            int64_t size = type->shape->dim[j]->dim_value;
            value.known = (is_fixed(type->shape->dim[j]) || find_size(onnx, name, &size)) &&
                          value_add_axis(&value, size);
        }
        graph_define(graph, infos[i]->name, &value);
    }
}

static void define_weights(Graph *graph, const Onnx__GraphProto *proto) {
    for (size_t i = 0; i < proto->n_initializer; i++) {
        Value value = value_of_tensor(proto->initializer[i]);
        graph_define(graph, proto->initializer[i]->name, &value);
    }
}

static void infer(Graph *graph, Value *output) {
    if (infer_by_formula(graph, output))
        return;
    for (size_t i = 0; i < graph->node->n_input; i++) {
        if (has_input(graph, i) && !input(graph, i)->known) {
            output->lost_at = input(graph, i)->lost_at;
            return;
        }
    }
    for (int i = 0; i < 2; i++)
        for (const Rule *rule = i ? shape_rules : element_rules; rule->op_types; rule++)
            if (node_is(graph, rule->op_types))
                output->known = rule->infer(graph, output);
}

// Those of a node that lies inside `where`, and of its subgraphs: which branch runs, and how often
// a loop does, depends on the data.
static void decline_layers(Graph *graph, const Onnx__NodeProto *node, const char *where) {
    graph->node = node;
    if (where && node_is_layer(graph)) {
        Record record;
        record_begin(&record, graph->source, 0);
        record_decline(&record, "layers inside %s", where);
        record_end(&record, NULL);
    }
    for (size_t i = 0; i < node->n_attribute; i++)
        for (size_t j = 0; node->attribute[i]->g && j < node->attribute[i]->g->n_node; j++)
            decline_layers(graph, node->attribute[i]->g->node[j], "a branch or a loop");
}

static bool read_nodes(Onnx *onnx, const Onnx__GraphProto *proto, Error *error);

// The branch of an If whose condition follows from shapes, as a traced squeeze's does, or NULL.
static const Onnx__GraphProto *known_branch(const Graph *graph) {
    const Onnx__AttributeProto *branch =
        attribute(graph, input(graph, 0)->elements[0] != 0 ? "then_branch" : "else_branch");
    return node_is(graph, "If") && input(graph, 0)->has_elements && branch ? branch->g : NULL;
}

static bool read_node(Onnx *onnx, const Onnx__NodeProto *node, Error *error) {
    Graph *graph = &onnx->graph;
    graph->node = node;
    const Onnx__GraphProto *branch = known_branch(graph);
    if (branch) {
        bool ok = read_nodes(onnx, branch, error);
        for (size_t i = 0; i < node->n_output && i < branch->n_output; i++)
            graph_define(graph, node->output[i], graph_find(graph, branch->output[i]->name));
        return ok;
    }
    Value first = {0};
    if (node_is_layer(graph)) {
        Record record;
        record_begin(&record, graph->source, 0);
        record.name = node->name && node->name[0] ? node->name : node->output[0];
        first.known = layer_read(graph, &record, &first);
        if (!record_end(&record, error))
            return false;
    }
    if (!first.known && !first.lost_at) {
        first = (Value){0};
        infer(graph, &first);
    }
    const Value lost = {.lost_at = first.lost_at ? first.lost_at : node->op_type};
    graph_define(graph, node->output[0], &first);
    for (size_t i = 0; i < node->n_output; i++) {
        const Value *declared = graph_find(&onnx->declared, node->output[i]);
        if (!graph_find(graph, node->output[i])->known)
            graph_define(graph, node->output[i], declared->known ? declared : &lost);
    }
    decline_layers(graph, node, NULL);
    return true;
}

static bool read_nodes(Onnx *onnx, const Onnx__GraphProto *proto, Error *error) {
    define_weights(&onnx->graph, proto);
    bool ok = true;
    for (size_t i = 0; ok && i < proto->n_node; i++)
        if (proto->node[i]->op_type && proto->node[i]->n_output)
            ok = read_node(onnx, proto->node[i], error);
    return ok;
}

static bool read_combination(Onnx *onnx, Error *error) {
    const Onnx__GraphProto *proto = onnx->proto;
    int64_t batch =
        option_size(&onnx->options, "batch", onnx->batch_names.count ? 1 : onnx->fixed_batch);
    if (!onnx->batch_names.count && batch != onnx->fixed_batch)
        return fail(error, EXIT_USAGE,
                    "%s: the batch cannot be %" PRId64 ": the model fixes it at %" PRId64
                    "; export it with a symbolic first axis",
                    onnx->graph.source->input.name, batch, onnx->fixed_batch);
    source_begin_step(onnx->graph.source, &onnx->options, larger(1, batch));
    define_declared(onnx, &onnx->declared, proto->value_info, proto->n_value_info);
    define_declared(onnx, &onnx->declared, proto->output, proto->n_output);
    define_declared(onnx, &onnx->graph, proto->input, proto->n_input);
    bool ok = read_nodes(onnx, proto, error);
    graph_clear(&onnx->graph);
    graph_clear(&onnx->declared);
    return ok;
}

static bool read_model(Source *source, const Onnx__ModelProto *model, Error *error) {
    Onnx onnx = {.graph = {source, .options = &onnx.options}, .proto = model->graph};
    define_weights(&onnx.graph, onnx.proto);
    bool ok = find_options(&onnx, error) && graph_load_formulas(&onnx.graph, error);
    int64_t combinations = options_combinations(&onnx.options, 0), layers = 0;
    for (size_t i = 0; i < onnx.proto->n_node; i++)
        layers += node_is_layer(&(Graph){.node = onnx.proto->node[i]});
    ok = (ok && source_reserve(source, capped_product(combinations, larger(layers, 1)), error)) ||
         fail_within(error, "%s", source->input.name);
    for (; ok && onnx.options.chosen < combinations; onnx.options.chosen++)
        ok = read_combination(&onnx, error);
    for (size_t i = 0; ok && i < model->n_functions; i++)
        for (size_t j = 0; j < model->functions[i]->n_node; j++)
            decline_layers(&onnx.graph, model->functions[i]->node[j],
                           "the model's own functions; inline them first");
    for (size_t i = 0; i < onnx.graph.formula_files; i++)
        yaml_tree_free(&onnx.graph.formulas[i]);
    free(onnx.graph.formulas);
    graph_clear(&onnx.graph);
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
