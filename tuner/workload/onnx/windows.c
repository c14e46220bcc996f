// Convolutions and pooling: the operators that slide a window over an image.
#include "workload/onnx/graph.h"

// Moves the channels from the last axis to the second, or back.
static Value move_channels(const Value *value, bool to_second) {
    Value moved = value_like(value);
    for (int i = 1; i < value->rank; i++) {
        int last = i == 1 ? value->rank - 1 : i - 1;
        moved.dims[to_second ? i : last] = value->dims[to_second ? last : i];
    }
    return moved;
}

// Without the attribute, the values stay as they are, but at least `least`.
static bool read_axes(const Graph *graph, const char *name, int count, int64_t least,
                      int64_t *values) {
    Integers given;
    bool ok =
        integers_from(graph, name, NO_INPUT, &given) && (!given.count || given.count == count);
    for (int i = 0; ok && i < count; i++) {
        values[i] = given.count ? given.at[i] : larger(least, values[i]);
        ok = values[i] >= least;
    }
    return ok;
}

static bool pads_to_same(const Graph *graph) {
    return has_text_attribute(graph, "auto_pad", "SAME_UPPER") ||
           has_text_attribute(graph, "auto_pad", "SAME_LOWER");
}

static void share_padding(const Graph *graph, Sliding *sliding, int axis, int64_t total) {
    bool extra_last = has_text_attribute(graph, "auto_pad", "SAME_UPPER");
    sliding->pad[axis] = extra_last ? total / 2 : total - total / 2;
    sliding->pad_end[axis] = total - sliding->pad[axis];
}

// `window` has the filter's or the whole input's shape, or is NULL.
static bool read_sliding(const Graph *graph, Record *record, const Value *data, const Value *window,
                         Sliding *sliding) {
    int axes = data->rank - 2;
    if (axes < 1 || axes > MOST_SPATIAL_AXES) {
        record_decline(record, "%s over %d spatial axes", graph->node->op_type, axes);
        return false;
    }
    *sliding = (Sliding){axes};
    int64_t pads[2 * MOST_SPATIAL_AXES] = {0};
    memcpy(sliding->size, data->dims + 2, (size_t)axes * sizeof(int64_t));
    if (window)
        memcpy(sliding->window, window->dims + 2, (size_t)axes * sizeof(int64_t));
    if ((window ? window->rank != data->rank : !attribute(graph, "kernel_shape")) ||
        !read_axes(graph, "kernel_shape", axes, 1, sliding->window) ||
        !read_axes(graph, "strides", axes, 1, sliding->stride) ||
        !read_axes(graph, "dilations", axes, 1, sliding->dilation) ||
        !read_axes(graph, "pads", 2 * axes, 0, pads)) {
        record_refuse(record, "the window, strides, dilations or pads do not suit the input");
        return false;
    }
    for (int i = 0; i < axes; i++) {
        sliding->pad[i] = pads[i];
        sliding->pad_end[i] = pads[axes + i];
        if (pads_to_same(graph))
            share_padding(graph, sliding, i, sliding_same_padding(sliding, i));
    }
    return true;
}

static bool add_output_axes(const Sliding *sliding, bool rounds_up, Value *output) {
    for (int i = 0; i < sliding->axes; i++) {
        int64_t before_end = sliding->size[i] + sliding->pad[i], stride = sliding->stride[i];
        int64_t room = before_end + sliding->pad_end[i] - sliding_reach(sliding, i);
        int64_t steps = rounds_up ? ceil_div(room, stride) : room / stride;
        // Rounding up adds no window that would start in the padding.
        steps -= rounds_up && steps * stride >= before_end;
        if ((room < 0 && !rounds_up) || !value_add_axis(output, steps + 1))
            return false;
    }
    return true;
}

// The size becomes that of the transposed convolution's output, which is the plain one's input.
static bool untranspose(const Graph *graph, Record *record, Sliding *sliding, Value *output) {
    int64_t extra[MOST_SPATIAL_AXES] = {0}, wanted[MOST_SPATIAL_AXES] = {0};
    bool ok = read_axes(graph, "output_padding", sliding->axes, 0, extra) &&
              read_axes(graph, "output_shape", sliding->axes, 0, wanted);
    for (int i = 0; ok && i < sliding->axes; i++) {
        int64_t size = larger(sliding->size[i], 1), stride = sliding->stride[i];
        int64_t whole = capped_product(size - 1, stride) + sliding_reach(sliding, i) + extra[i];
        if (!wanted[i] && pads_to_same(graph))
            wanted[i] = capped_product(size, stride);
        if (wanted[i])
            share_padding(graph, sliding, i, larger(0, whole - wanted[i]));
        sliding->size[i] = wanted[i] ? wanted[i] : whole - sliding->pad[i] - sliding->pad_end[i];
        if (extra[i] + larger(0, wanted[i] - whole) >= stride)
            record_decline(record, "output padding of a whole stride or more");
        ok = value_add_axis(output, sliding->size[i]);
    }
    return ok;
}

static bool read_convolution(const Graph *graph, const Value *data, const Value *filter,
                             Sliding *sliding, ProblemDraft *draft, Value *output) {
    bool transposed = node_is(graph, "ConvTranspose");
    int64_t groups = larger(0, integer_attribute(graph, "group", 1));
    int64_t k = filter->dims[0], c = capped_product(filter->dims[1], groups);
    if (data->dims[1] != (transposed ? k : c))
        record_refuse(draft->record, "the filter does not suit the input's channels");
    bool known = value_add_axis(output, transposed ? c : k) &&
                 (transposed ? untranspose(graph, draft->record, sliding, output)
                             : add_output_axes(sliding, false, output));
    if (!known)
        record_refuse(draft->record, "the sizes leave no output");
    draft_integer(draft, "c", c);
    draft_integer(draft, "k", k);
    draft_integer(draft, "groups", groups);
    draft_text(draft, "direction", transposed ? "bwd_data" : "fwd");
    return known;
}

static bool read_pooling(const Graph *graph, const Value *data, const Sliding *sliding,
                         ProblemDraft *draft, Value *output) {
    bool rounds_up = integer_attribute(graph, "ceil_mode", 0) && !pads_to_same(graph);
    draft_integer(draft, "c", data->dims[1]);
    draft_text(draft, "mode", strstr(graph->node->op_type, "Max") ? "max" : "avg");
    draft_text(draft, "ceil_mode", rounds_up ? "true" : NULL);
    draft_text(draft, "count_pad",
               integer_attribute(graph, "count_include_pad", 0) ? "true" : NULL);
    if (graph->node->n_output > 1 && graph->node->output[1][0]) {
        draft_text(draft, "indices", "true");
        record_assume(draft->record,
                      "i32 indices within a plane, for MaxPool's i64 ones within the tensor");
    }
    return value_add_axis(output, data->dims[1]) && add_output_axes(sliding, rounds_up, output);
}

bool read_window(const Graph *graph, Record *record, Value *output) {
    const char *op_type = graph->node->op_type, *layout = option_text(graph->options, "layout");
    bool all_last = starts_with(op_type, "Nhwc"),
         is_last = all_last || integer_attribute(graph, "channels_last", 0);
    const Value image = is_last ? move_channels(input(graph, 0), true) : *input(graph, 0),
                *stored = operand(graph, 'b');
    const Value filter =
        stored && all_last ? move_channels(stored, true) : *(stored ? stored : &image);
    Sliding sliding;
    if (!read_sliding(graph, record, &image, stored || strstr(op_type, "Global") ? &filter : NULL,
                      &sliding))
        return false;
    ProblemDraft draft = draft_begin(record, stored ? "conv" : "pool");
    value_add_axis(output, image.dims[0]);
    bool known = stored ? read_convolution(graph, &image, &filter, &sliding, &draft, output)
                        : read_pooling(graph, &image, &sliding, &draft, output);
    draft_integer(&draft, "n", image.dims[0]);
    draft_sliding(&draft, &sliding);
    draft_text(&draft, "layout",
               is_last || (layout && listed_loosely(layout, "nhwc")) ? "nhwc" : "nchw");
    ScopedString fields = arithmetic_fields(graph, record, operand(graph, '+'));
    draft_fields(&draft, fields);
    draft_add(&draft, "align");
    *output = is_last ? move_channels(output, false) : *output;
    return known;
}
