// The operators that rearrange, cut or reduce a tensor.
#include "base/number.h"
#include "workload/onnx/graph.h"

#include <math.h>

// The elements stay as they are.
static Value without_axes(const Value *value) {
    Value flat = *value;
    flat.rank = 0;
    return flat;
}

static bool mark_axes(Integers *axes, int rank, bool marked[MOST_RANK]) {
    for (int i = 0; i < axes->count; i++) {
        if (rank > MOST_RANK || !resolve_axis(&axes->at[i], rank) || marked[axes->at[i]])
            return false;
        marked[axes->at[i]] = true;
    }
    return true;
}

static bool reshape(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    Integers shape;
    if (!integers_from(graph, "shape", 1, &shape))
        return false;
    *output = without_axes(data);
    int open = -1;
    for (int i = 0; i < shape.count; i++) {
        int64_t size = shape.at[i];
        if (size == 0 && i < data->rank && !integer_attribute(graph, "allowzero", 0))
            size = data->dims[i];
        open = size == -1 ? i : open;
        if (!value_add_axis(output, size == -1 ? 1 : size))
            return false;
    }
    if (open >= 0 && value_size(output) > 0)
        output->dims[open] = value_size(data) / value_size(output);
    return value_size(output) == value_size(data) && value_size(data) <= MOST_WHOLE;
}

static bool flatten(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    int64_t axis = integer_attribute(graph, "axis", 1);
    *output = without_axes(data);
    return (axis == data->rank || resolve_axis(&axis, data->rank)) &&
           value_add_axis(output, value_span(data, 0, (int)axis)) &&
           value_add_axis(output, value_span(data, (int)axis, data->rank));
}

static bool squeeze(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    Integers axes;
    bool marked[MOST_RANK] = {0};
    if (!integers_from(graph, "axes", 1, &axes) || !mark_axes(&axes, data->rank, marked))
        return false;
    *output = without_axes(data);
    for (int i = 0; i < data->rank; i++)
        if (data->dims[i] != 1 || (axes.count && !marked[i]))
            value_add_axis(output, data->dims[i]);
    return true;
}

static bool unsqueeze(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    Integers axes;
    bool marked[MOST_RANK] = {0};
    if (!integers_from(graph, "axes", 1, &axes) ||
        !mark_axes(&axes, data->rank + axes.count, marked))
        return false;
    *output = without_axes(data);
    for (int i = 0, from = 0; i < data->rank + axes.count; i++)
        value_add_axis(output, marked[i] ? 1 : data->dims[from++]);
    return true;
}

// The element of `data` at each place of `output` lies `steps` apart along each axis.
static void copy_strided(const Value *data, int64_t first, const int64_t *steps, Value *output) {
    output->has_elements = data->has_elements && value_size(output) <= MOST_ELEMENTS;
    for (int64_t i = 0; output->has_elements && i < value_size(output); i++) {
        int64_t from = first, rest = i;
        for (int axis = output->rank; axis-- > 0; rest /= output->dims[axis])
            from += rest % output->dims[axis] * steps[axis];
        output->elements[i] = data->elements[from];
    }
}

static bool transpose(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    Integers order;
    bool marked[MOST_RANK] = {0};
    if (!integers_from(graph, "perm", NO_INPUT, &order) || !mark_axes(&order, data->rank, marked) ||
        (order.count && order.count != data->rank))
        return false;
    *output = value_like(data);
    int64_t steps[MOST_RANK] = {0};
    for (int i = 0; i < data->rank; i++) {
        int from = order.count ? (int)order.at[i] : data->rank - 1 - i;
        output->dims[i] = data->dims[from];
        steps[i] = value_span(data, from + 1, data->rank);
    }
    copy_strided(data, 0, steps, output);
    return true;
}

static bool slice(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    Integers starts, ends, axes, strides;
    bool marked[MOST_RANK] = {0};
    if (!integers_from(graph, "starts", 1, &starts) || !integers_from(graph, "ends", 2, &ends) ||
        !integers_from(graph, "axes", 3, &axes) || !integers_from(graph, "steps", 4, &strides))
        return false;
    for (; axes.count < starts.count; axes.count++)
        axes.at[axes.count] = axes.count;
    if (ends.count != starts.count || !mark_axes(&axes, data->rank, marked))
        return false;
    *output = value_like(data);
    bool small = data->has_elements && value_size(data) > 0;
    int64_t first = 0, steps[MOST_RANK] = {0};
    for (int i = 0; small && i < data->rank; i++)
        steps[i] = value_span(data, i + 1, data->rank);
    for (int i = 0; i < starts.count; i++) {
        int64_t axis = axes.at[i], size = data->dims[axis],
                step = i < strides.count ? strides.at[i] : 1;
        if (step == 0)
            return false;
        int64_t last = step > 0 ? size : size - 1;
        int64_t start = clamp(starts.at[i] + (starts.at[i] < 0 ? size : 0), 0, last);
        int64_t end = clamp(ends.at[i] + (ends.at[i] < 0 ? size : 0), step > 0 ? 0 : -1, last);
        output->dims[axis] =
            clamp(step > 0 ? ceil_div(end - start, step) : ceil_div(start - end, -step), 0, size);
        first += start * steps[axis];
        steps[axis] *= step;
    }
    copy_strided(data, first, steps, output);
    return true;
}

static bool concatenate(Graph *graph, Value *output) {
    *output = *input(graph, 0);
    int64_t axis = integer_attribute(graph, "axis", 1);
    if (!resolve_axis(&axis, output->rank))
        return false;
    for (size_t i = 1; i < graph->node->n_input; i++) {
        const Value *more = input(graph, i);
        int64_t size = value_size(output);
        if (more->rank != output->rank || (output->dims[axis] += more->dims[axis]) > MOST_WHOLE)
            return false;
        output->has_elements &=
            more->has_elements && output->rank == 1 && output->dims[0] <= MOST_ELEMENTS;
        for (int64_t j = 0; output->has_elements && j < more->dims[0]; j++)
            output->elements[size + j] = more->elements[j];
    }
    return true;
}

static bool split(Graph *graph, Value *output) {
    const Value data = *input(graph, 0);
    int64_t axis = integer_attribute(graph, "axis", 0), parts = (int64_t)graph->node->n_output;
    Integers sizes;
    if (!resolve_axis(&axis, data.rank) || !integers_from(graph, "split", 1, &sizes) ||
        (sizes.count && sizes.count != parts))
        return false;
    int64_t even = ceil_div(data.dims[axis], parts), start = 0;
    for (int64_t i = 0; i < parts; i++) {
        Value part = value_like(&data);
        int64_t left = data.dims[axis] - start;
        part.dims[axis] = clamp(sizes.count ? sizes.at[i] : even, 0, left);
        if (data.rank == 1)
            copy_strided(&data, start, (const int64_t[MOST_RANK]){1}, &part);
        start += part.dims[axis];
        graph_define(graph, graph->node->output[i], &part);
        if (i == 0)
            *output = part;
    }
    return true;
}

static bool gather(Graph *graph, Value *output) {
    const Value *data = input(graph, 0), *indices = input(graph, 1);
    int64_t axis = integer_attribute(graph, "axis", 0);
    bool ok = resolve_axis(&axis, data->rank);
    *output = (Value){.type = data->type};
    for (int i = 0; ok && i < data->rank; i++) {
        for (int j = 0; i == axis && j < indices->rank; j++)
            ok &= value_add_axis(output, indices->dims[j]);
        ok &= i == axis || value_add_axis(output, data->dims[i]);
    }
    Integers at;
    output->has_elements = data->has_elements && data->rank == 1 && has_input(graph, 1) &&
                           integers_from(graph, "", 1, &at);
    for (int i = 0; ok && output->has_elements && i < at.count; i++)
        if ((ok = resolve_axis(&at.at[i], (int)data->dims[0])))
            output->elements[i] = data->elements[at.at[i]];
    return ok;
}

static bool like_indices(Graph *graph, Value *output) {
    *output = value_like(input(graph, 1));
    output->type = input(graph, 0)->type;
    return true;
}

static bool gather_by_rows(Graph *graph, Value *output) {
    const Value *data = input(graph, 0), *indices = input(graph, 1);
    int64_t batch_axes = integer_attribute(graph, "batch_dims", 0);
    bool ok = like_indices(graph, output) && indices->rank > 0 && batch_axes >= 0;
    for (int64_t i = ok ? batch_axes + indices->dims[--output->rank] : 0; ok && i < data->rank; i++)
        ok = value_add_axis(output, data->dims[i]);
    return ok;
}

static bool reduce(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    bool finds_index = node_is(graph, "ArgMax ArgMin"), marked[MOST_RANK] = {0};
    Integers axes = {1, {integer_attribute(graph, "axis", 0)}};
    if ((!finds_index && !integers_from(graph, "axes", 1, &axes)) ||
        !mark_axes(&axes, data->rank, marked))
        return false;
    bool all = !axes.count && !integer_attribute(graph, "noop_with_empty_axes", 0);
    *output = (Value){.type = finds_index ? ONNX__TENSOR_PROTO__DATA_TYPE__INT64 : data->type};
    for (int i = 0; i < data->rank; i++)
        if (!(all || marked[i]) || integer_attribute(graph, "keepdims", 1))
            value_add_axis(output, all || marked[i] ? 1 : data->dims[i]);
    if (node_is(graph, "ReduceProd") && data->has_elements && value_size(output) == 1) {
        output->has_elements = true;
        output->elements[0] = 1;
        for (int64_t i = 0; i < value_size(data); i++)
            output->elements[0] *= data->elements[i];
    }
    return true;
}

static bool pad(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    Integers pads;
    bool ok = integers_from(graph, "pads", 1, &pads) && pads.count == 2 * data->rank &&
              !has_input(graph, 3);
    *output = (Value){.type = data->type};
    for (int i = 0; ok && i < data->rank; i++)
        ok = value_add_axis(output, data->dims[i] + pads.at[i] + pads.at[data->rank + i]);
    return ok;
}

static bool tile(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    Integers repeats;
    bool ok = integers_from(graph, "", 1, &repeats) && repeats.count == data->rank;
    *output = (Value){.type = data->type};
    for (int i = 0; ok && i < data->rank; i++)
        ok = repeats.at[i] >= 0 &&
             value_add_axis(output, capped_product(data->dims[i], repeats.at[i]));
    return ok;
}

static bool resize(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    const Onnx__AttributeProto *listed_scales = attribute(graph, "scales");
    bool by_size = has_input(graph, 3) && value_size(input(graph, 3)) > 0;
    size_t scales_at = graph->node->n_input > 2 ? 2 : 1;
    const Value *given = input(graph, by_size ? 3 : scales_at);
    bool ok = !attribute(graph, "axes") &&
              (listed_scales ? listed_scales->n_floats == (size_t)data->rank
                             : given->has_elements && value_size(given) == data->rank);
    *output = (Value){.type = data->type};
    for (int i = 0; ok && i < data->rank; i++) {
        double size = listed_scales ? listed_scales->floats[i] : given->elements[i];
        size = floor(by_size ? size : size * (double)data->dims[i]);
        ok = size >= 0 && size <= 0x1p53 && value_add_axis(output, (int64_t)size);
    }
    return ok;
}

static bool move_blocks(Graph *graph, Value *output) {
    *output = value_like(input(graph, 0));
    int64_t block = integer_attribute(graph, "blocksize", 0), *dims = output->dims;
    if (output->rank != 4 || block < 1 || block > 256)
        return false;
    bool to_space = node_is(graph, "DepthToSpace");
    dims[1] = to_space ? dims[1] / (block * block) : capped_product(dims[1], block * block);
    for (int i = 2; i < 4; i++)
        dims[i] = to_space ? capped_product(dims[i], block) : dims[i] / block;
    return true;
}

const Rule shape_rules[] = {
    {"Reshape", reshape},
    {"Flatten", flatten},
    {"Squeeze", squeeze},
    {"Unsqueeze", unsqueeze},
    {"Transpose", transpose},
    {"Slice", slice},
    {"Concat", concatenate},
    {"Split", split},
    {"Gather", gather},
    {"GatherElements", like_indices},
    {"GatherND", gather_by_rows},
    {"ReduceMean ReduceSum ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceLogSum "
     "ReduceLogSumExp ReduceSumSquare ArgMax ArgMin",
     reduce},
    {"Pad", pad},
    {"Tile", tile},
    {"Resize Upsample", resize},
    {"DepthToSpace SpaceToDepth", move_blocks},
    {0},
};
