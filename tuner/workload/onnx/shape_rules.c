// The operators that rearrange, cut or reduce a tensor.
#include "workload/onnx/graph.h"

#include <math.h>

// The elements stay as they are.
static Value without_axes(const Value *value) {
    Value flat = *value;
    flat.rank = 0;
    return flat;
}

// Resolves and marks them. False if one is out of range or there twice.
static bool mark_axes(Integers *axes, int rank) {
    for (int i = 0; i < axes->count; i++) {
        if (rank > MOST_RANK || !resolve_axis(&axes->at[i], rank) || axes->marked[axes->at[i]])
            return false;
        axes->marked[axes->at[i]] = true;
    }
    return true;
}

// The axes of the first input that an operator is limited to, or else its first `usual` ones.
static bool chosen_axes(const Graph *graph, size_t input_index, int usual, Integers *axes) {
    bool ok = integers_from(graph, "axes", input_index, axes);
    for (bool absent = axes->count == 0; absent && axes->count < usual; axes->count++)
        axes->at[axes->count] = axes->count;
    return ok && mark_axes(axes, input(graph, 0)->rank);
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
    bool ok = chosen_axes(graph, 1, data->rank, &axes);
    *output = without_axes(data);
    for (int i = 0; i < data->rank; i++)
        if (data->dims[i] != 1 || !axes.marked[i])
            value_add_axis(output, data->dims[i]);
    return ok;
}

static bool unsqueeze(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    Integers axes;
    bool ok = integers_from(graph, "axes", 1, &axes) && mark_axes(&axes, data->rank + axes.count);
    *output = without_axes(data);
    for (int i = 0, from = 0; ok && i < data->rank + axes.count; i++)
        value_add_axis(output, axes.marked[i] ? 1 : data->dims[from++]);
    return ok;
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
    if (!integers_from(graph, "perm", NO_INPUT, &order) || !mark_axes(&order, data->rank) ||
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
    if (!integers_from(graph, "starts", 1, &starts) || !integers_from(graph, "ends", 2, &ends) ||
        !chosen_axes(graph, 3, starts.count, &axes) ||
        !integers_from(graph, "steps", 4, &strides) || ends.count != starts.count ||
        axes.count < starts.count)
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
    // A quantized tensor is followed by its scale and zero point, and the output's come first.
    size_t step = node_is(graph, "QLinearConcat") ? 3 : 1;
    *output = value_like(input(graph, step - 1));
    output->has_elements = input(graph, step - 1)->has_elements;
    int64_t axis = integer_attribute(graph, "axis", 1);
    if (!resolve_axis(&axis, output->rank))
        return false;
    for (size_t i = 2 * step - 1; i < graph->node->n_input; i += step) {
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
        *output = i ? *output : part;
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

static bool reduce(Graph *graph, Value *output) {
    const Value *data = input(graph, 0);
    bool finds_index = node_is(graph, "ArgMax ArgMin");
    int usual = integer_attribute(graph, "noop_with_empty_axes", 0) ? 0 : data->rank;
    Integers axes = {1, {integer_attribute(graph, "axis", 0)}};
    if (finds_index ? !mark_axes(&axes, data->rank) : !chosen_axes(graph, 1, usual, &axes))
        return false;
    *output = (Value){.type = finds_index ? INT64 : data->type, .elements = {1}};
    for (int i = 0; i < data->rank; i++)
        if (!axes.marked[i] || integer_attribute(graph, "keepdims", 1))
            value_add_axis(output, axes.marked[i] ? 1 : data->dims[i]);
    output->has_elements =
        node_is(graph, "ReduceProd") && data->has_elements && value_size(output) == 1;
    for (int64_t i = 0; output->has_elements && i < value_size(data); i++)
        output->elements[0] *= data->elements[i];
    return true;
}

static bool pad(Graph *graph, Value *output) {
    Integers pads, axes;
    *output = value_like(input(graph, 0));
    bool ok = integers_from(graph, "pads", 1, &pads) &&
              chosen_axes(graph, 3, output->rank, &axes) && pads.count == 2 * axes.count;
    for (int i = 0; ok && i < axes.count; i++) {
        int64_t *size = &output->dims[axes.at[i]];
        *size += pads.at[i] + pads.at[axes.count + i];
        ok = *size >= 0 && *size <= MOST_WHOLE;
    }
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
    const Onnx__AttributeProto *listed_scales = attribute(graph, "scales");
    bool by_size =
        node_is(graph, "CenterCropPad") || (has_input(graph, 3) && value_size(input(graph, 3)) > 0);
    const Value *given = input(graph, graph->node->n_input > 2 ? 2U + by_size : 1);
    Integers axes;
    bool ok = chosen_axes(graph, NO_INPUT, input(graph, 0)->rank, &axes) &&
              (listed_scales ? listed_scales->n_floats == (size_t)axes.count
                             : given->has_elements && value_size(given) == axes.count);
    // One scale for all axes keeps the aspect ratio.
    bool fits = has_text_attribute(graph, "keep_aspect_ratio_policy", "not_larger"),
         covers = has_text_attribute(graph, "keep_aspect_ratio_policy", "not_smaller");
    *output = value_like(input(graph, 0));
    double common = NAN;
    for (int i = 0; ok && i < axes.count; i++)
        common =
            (fits ? fmin : fmax)(common, given->elements[i] / (double)output->dims[axes.at[i]]);
    for (int i = 0; ok && i < axes.count; i++) {
        double old = (double)output->dims[axes.at[i]];
        double size = listed_scales ? listed_scales->floats[i] : given->elements[i];
        size =
            by_size && (fits || covers) ? round(common * old) : floor(by_size ? size : size * old);
        ok = size >= 0 && size <= 0x1p53;
        output->dims[axes.at[i]] = ok ? (int64_t)size : 0;
    }
    return ok;
}

// What torch.export makes of split, chunk and unbind, together with SequenceAt.
static bool split_to_sequence(Graph *graph, Value *output) {
    *output = value_like(input(graph, 0));
    int64_t axis = integer_attribute(graph, "axis", 0);
    Integers sizes;
    if (!resolve_axis(&axis, output->rank) || !integers_from(graph, "", 1, &sizes))
        return false;
    int64_t left = output->dims[axis], even = sizes.count ? larger(1, sizes.at[0]) : 1;
    bool is_listed = input(graph, 1)->rank > 0;
    for (output->parts = 0; left > 0 && output->parts < MOST_ELEMENTS; output->parts++) {
        int64_t size = clamp(is_listed ? sizes.at[output->parts] : even, 0, left);
        output->elements[output->parts] = (double)size;
        left -= size;
    }
    output->cut_axis = (int)axis;
    output->parts *= sizes.count || integer_attribute(graph, "keepdims", 1) ? 1 : -1;
    return left == 0;
}

static bool sequence_at(Graph *graph, Value *output) {
    const Value *sequence = input(graph, 0);
    Integers at;
    bool ok = integers_from(graph, "", 1, &at) && resolve_axis(&at.at[0], abs(sequence->parts));
    *output = (Value){.type = sequence->type};
    for (int i = 0; ok && i < sequence->rank; i++)
        if (i != sequence->cut_axis || sequence->parts > 0)
            value_add_axis(output, i == sequence->cut_axis ? (int64_t)sequence->elements[at.at[0]]
                                                           : sequence->dims[i]);
    return ok;
}

// Gives the letters of one of an equation's terms their sizes, and broadcasts its "...".
static bool read_term(const char *term, const Value *value, int64_t *sizes, Value *dots) {
    int letters = (int)strlen(term) - (strstr(term, "...") ? 3 : 0), axis = 0;
    Value own = {0};
    if (letters > value->rank)
        return false;
    for (const char *at = term; *at && axis < value->rank; at += starts_with(at, "...") ? 3 : 1) {
        while (starts_with(at, "...") && own.rank < value->rank - letters)
            value_add_axis(&own, value->dims[axis++]);
        if (*at != '.')
            sizes[*at & 127] = larger(sizes[*at & 127], value->dims[axis++]);
    }
    return value_broadcast(dots, &own, own.rank);
}

static bool einsum(Graph *graph, Value *output) {
    const Onnx__AttributeProto *given = attribute(graph, "equation");
    char equation[128] = "", implied[64] = "...";
    for (size_t i = 0, end = 0; given && i < given->s.len && end + 1 < sizeof equation; i++)
        if (given->s.data[i] != ' ')
            equation[end++] = (char)given->s.data[i];
    // Without an arrow, the result has the letters that occur once, in order.
    for (int letter = 'A'; letter <= 'z'; letter++)
        if (strchr(equation, letter) && strchr(equation, letter) == strrchr(equation, letter))
            implied[strlen(implied)] = (char)letter;
    char *arrow = strstr(equation, "->"), *rest = equation;
    if (arrow)
        *arrow = '\0';
    int64_t sizes[128] = {0};
    Value dots = {0};
    bool ok = true;
    for (size_t i = 0; ok && rest; i++)
        ok = read_term(strsep(&rest, ","), input(graph, i), sizes, &dots);
    *output = (Value){.type = input(graph, 0)->type};
    for (const char *at = arrow ? arrow + 2 : implied; ok && *at; at++) {
        for (int i = 0; starts_with(at, "...") && i < dots.rank; i++)
            ok &= value_add_axis(output, dots.dims[i]);
        ok &= *at == '.' || value_add_axis(output, sizes[*at & 127]);
    }
    return ok;
}

const Rule shape_rules[] = {
    {"Reshape", reshape},
    {"Flatten", flatten},
    {"Squeeze", squeeze},
    {"Unsqueeze", unsqueeze},
    {"Transpose", transpose},
    {"Slice", slice},
    {"Concat QLinearConcat", concatenate},
    {"Split", split},
    {"Gather", gather},
    {"ReduceMean ReduceSum ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceLogSum "
     "ReduceLogSumExp ReduceSumSquare ArgMax ArgMin",
     reduce},
    {"Pad", pad},
    {"Tile", tile},
    {"Resize Upsample CenterCropPad", resize},
    {"SplitToSequence", split_to_sequence},
    {"SequenceAt", sequence_at},
    {"Einsum", einsum},
    {0},
};
