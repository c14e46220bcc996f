// ONNX models: unpacks the file, gives its symbolic axes their sizes, and walks the graph.
#include "base/memory.h"
#include "base/number.h"
#include "workload/onnx/graph.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MEBIBYTES = 2048, MOST_STACK_BYTES = 1 << 19, MOST_OPTIONS = 32 };

enum { DTYPE, LAYOUT, BATCH, FIRST_NAMED_AXIS };

typedef struct {
    Graph graph;
    const Onnx__GraphProto *proto;
    ModelOption options[MOST_OPTIONS];
    int option_count;
    int64_t fixed_batch;                // where no input has a symbolic one
    Strings batch_names, axis_settings; // the latter hold the options' names
    Graph weights, declared;            // the initializers, and the shapes that the file states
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

// Empty for an axis with no name, or with one that exporters give to all such axes.
static const char *symbol_of(const Onnx__TensorShapeProto__Dimension *axis) {
    bool named = axis->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM &&
                 axis->dim_param && !listed(axis->dim_param, "? -1 None");
    return named ? axis->dim_param : "";
}

// An input's axis with no name is called after its place, as x:2 is. The caller frees the name.
static char *axis_name(const Onnx__ValueInfoProto *info, size_t index) {
    const char *symbol = symbol_of(tensor_type(info)->shape->dim[index]);
    return *symbol ? duplicate(symbol) : formatted("%s:%zu", info->name, index);
}

static bool axis_size(const void *context, const char *name, int64_t *size) {
    const Onnx *onnx = context;
    const ModelOption *option =
        strings_contain(&onnx->batch_names, name) ? &onnx->options[BATCH] : NULL;
    for (int i = FIRST_NAMED_AXIS; i < onnx->option_count; i++)
        option =
            equal(onnx->options[i].name + strlen(AXIS_SETTING), name) ? &onnx->options[i] : option;
    *size = option ? option_size(option, 1) : 0;
    return option;
}

// A name may be a formula of others, as "past_sequence_length + sequence_length" is.
static bool find_size(const Onnx *onnx, const char *name, int64_t *size) {
    return axis_size(onnx, name, size) || evaluate_size(name, axis_size, onnx, size);
}

// An input's first axis is the batch, unless the settings know it by its name. Formulas wait for a
// second pass, which refuses any axis that still has no size.
static bool add_axis(Onnx *onnx, const Onnx__ValueInfoProto *info, size_t index, bool is_last_pass,
                     Error *error) {
    char *name = axis_name(info, index), *setting = formatted(AXIS_SETTING "%s", name);
    const Strings *values = settings_for_model(onnx->graph.source->settings, setting);
    int64_t size = 0;
    bool ok = true, is_new = !axis_size(onnx, name, &size);
    if (is_new && values && onnx->option_count < MOST_OPTIONS) {
        strings_add(&onnx->axis_settings, setting);
        onnx->options[onnx->option_count++] =
            (ModelOption){onnx->axis_settings.items[onnx->axis_settings.count - 1], values};
    } else if (is_new && index == 0 && !strpbrk(name, "+*")) {
        strings_add(&onnx->batch_names, name);
    } else if (is_last_pass && !find_size(onnx, name, &size)) {
        ok = fail(error, EXIT_USAGE,
                  "the input '%.200s' has the symbolic axis '%.200s'; give its size, as in "
                  "--axis '%.200s=128'",
                  info->name, name, name);
    }
    free(name);
    free(setting);
    return ok;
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
    for (int i = 0; i < FIRST_NAMED_AXIS; i++) {
        const char *name = (const char *[]){"dtype", "layout", "batch"}[i];
        onnx->options[i] = (ModelOption){name, settings_for_model(settings, name)};
    }
    onnx->option_count = FIRST_NAMED_AXIS;
    int64_t fixed_batch = 0;
    size_t inputs = onnx->proto->n_input;
    for (size_t i = 0; i < 2 * inputs; i++) {
        const Onnx__ValueInfoProto *info = onnx->proto->input[i % inputs];
        const Onnx__TypeProto__Tensor *type = tensor_type(info);
        if (!type || graph_find(&onnx->weights, info->name)->known)
            continue;
        for (size_t j = 0; j < type->shape->n_dim; j++) {
            const Onnx__TensorShapeProto__Dimension *axis = type->shape->dim[j];
            if (is_fixed(axis))
                fixed_batch = fixed_batch || j ? fixed_batch : axis->dim_value;
            else if (!add_axis(onnx, info, j, i >= inputs, error))
                return false;
        }
    }
    onnx->fixed_batch = onnx->batch_names.count ? 0 : fixed_batch;
    return check_batch(onnx, fixed_batch, error);
}

static Value declared_value(const Onnx *onnx, const Onnx__ValueInfoProto *info) {
    const Onnx__TypeProto__Tensor *type = tensor_type(info);
    Value value = {.known = type != NULL, .type = type ? type->elem_type : 0};
    for (size_t i = 0; type && value.known && i < type->shape->n_dim; i++) {
        const Onnx__TensorShapeProto__Dimension *axis = type->shape->dim[i];
        char *name = axis_name(info, i);
        int64_t size = axis->dim_value;
        value.known =
            (is_fixed(axis) || find_size(onnx, name, &size)) && value_add_axis(&value, size);
        free(name);
    }
    return value;
}

static void define_declared(Onnx *onnx, Graph *graph, Onnx__ValueInfoProto **infos, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Value value = declared_value(onnx, infos[i]);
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
    if (infer_by_formula(graph, output))
        return;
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
    if (node_is_layer(graph) && !layer_read(graph, &first, error))
        return false;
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
    decline_subgraphs(graph, node);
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

static bool read_combination(Onnx *onnx, int64_t number, Error *error) {
    options_choose(onnx->options, onnx->option_count, number);
    char *variant = options_describe(onnx->options, onnx->option_count, "batch");
    source_begin_step(onnx->graph.source, variant,
                      option_size(&onnx->options[BATCH], larger(1, onnx->fixed_batch)), 1);
    free(variant);
    const char *layout = onnx->options[LAYOUT].value;
    const Onnx__GraphProto *proto = onnx->proto;
    onnx->graph.dtype = onnx->options[DTYPE].value;
    onnx->graph.nhwc = layout && listed_loosely(layout, "nhwc");
    define_declared(onnx, &onnx->declared, proto->value_info, proto->n_value_info);
    define_declared(onnx, &onnx->declared, proto->output, proto->n_output);
    define_declared(onnx, &onnx->graph, proto->input, proto->n_input);
    bool ok = read_nodes(onnx, proto, error);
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
    int64_t combinations = options_combinations(onnx.options, onnx.option_count);
    ok = (ok && source_reserve(source, capped_product(combinations, count_layers(&onnx)), error)) ||
         fail_within(error, "%s", source->input.name);
    for (int64_t number = 0; ok && number < combinations; number++)
        ok = read_combination(&onnx, number, error);
    for (size_t i = 0; ok && i < model->n_functions; i++)
        decline_layers(&onnx.graph, model->functions[i]->node, model->functions[i]->n_node,
                       "the model's own functions; inline them first");
    graph_clear(&onnx.weights);
    strings_free(&onnx.batch_names);
    strings_free(&onnx.axis_settings);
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
