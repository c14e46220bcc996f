// MIOpenDriver's conv and pool commands, as MIOPEN_ENABLE_LOGGING_CMD=1 prints them.
#include "workload/logs/log.h"
#include "workload/problem_draft.h"

#include <ctype.h>

// Each for depth, height and width.
typedef const char *const AxisFlags[MOST_SPATIAL_AXES];

enum { FORWARD = 1, BACKWARD_DATA = 2, BACKWARD_WEIGHT = 4 };

static void read_axes(Record *record, AxisFlags flags, int64_t least, int64_t fallback, int axes,
                      int64_t *values) {
    int unused = MOST_SPATIAL_AXES - axes;
    if (unused)
        record_find(record, flags[0]);
    for (int i = 0; i < axes; i++)
        values[i] = record_integer(record, flags[unused + i], least, fallback);
}

static int read_axis_count(Record *record, const char *flag) {
    int64_t axes = record_integer(record, flag, 2, 2);
    if (axes > MOST_SPATIAL_AXES)
        record_refuse(record, "there must be 2 or 3 spatial axes");
    return axes == 3 ? 3 : 2;
}

static const char *read_layout(Record *record, const char *name) {
    if (listed_loosely(name, "NHWC NDHWC"))
        return "nhwc";
    if (!listed_loosely(name, "NCHW NCDHW"))
        record_decline(record, "the layout %.40s", name);
    return "nchw";
}

static void apply_pad_mode(Record *record, Sliding *sliding, bool applies) {
    const char *mode = record_text(record, "z pad_mode", "default");
    if (!listed_loosely(mode, "default same valid"))
        record_refuse(record, "the pad mode '%.200s' is not default, same or valid", mode);
    for (int i = 0; i < sliding->axes; i++)
        applies &= sliding->dilation[i] == 1;
    for (int i = 0; i < sliding->axes; i++) {
        if (applies && !listed_loosely(mode, "default"))
            sliding->pad[i] =
                listed_loosely(mode, "same") ? sliding_same_padding(sliding, i) / 2 : 0;
        sliding->pad_end[i] = sliding->pad[i];
    }
}

// A transposed convolution's input is the plain one's output.
static void read_conv_layouts(ProblemDraft *draft, bool transposed) {
    Record *record = draft->record;
    draft_text(draft, transposed ? "out_layout" : "layout",
               read_layout(record, record_text(record, "I in_layout", "NCHW")));
    draft_text(draft, "filter_layout",
               read_layout(record, record_text(record, "f fil_layout", "NCHW")));
    draft_text(draft, transposed ? "layout" : "out_layout",
               read_layout(record, record_text(record, "O out_layout", "NCHW")));
    if (record_integer(record, "Z tensor_vect", 0, 0) ||
        record_integer(record, "L vector_length", 0, 1) > 1)
        record_decline(record, "vector layouts");
    if (!equal(record_text(record, "U in_cast_type R wei_cast_type T out_cast_type", "-1"), "-1"))
        record_decline(record, "cast types");
}

// The size becomes that of the transposed convolution's output, which is the plain one's input.
static void untranspose(Record *record, Sliding *sliding) {
    int64_t extra[MOST_SPATIAL_AXES] = {0};
    read_axes(record,
              (AxisFlags){"% trans_output_pad_d", "Y trans_output_pad_h", "X trans_output_pad_w"},
              0, 0, sliding->axes, extra);
    for (int i = 0; i < sliding->axes; i++) {
        if (extra[i] >= sliding->stride[i])
            record_decline(record, "output padding of a whole stride or more");
        sliding->size[i] = capped_product(sliding->size[i] - 1, sliding->stride[i]) +
                           sliding_reach(sliding, i) - 2 * sliding->pad[i] + extra[i];
    }
}

static void add_directions(const ProblemDraft *shape, bool transposed) {
    Record *record = shape->record;
    int64_t wanted = record_integer(record, "F forw", 0, 0);
    bool bias = record_integer(record, "b bias", 0, 0);
    const char *const directions[] = {transposed ? "bwd_data" : "fwd",
                                      transposed ? "fwd" : "bwd_data", "bwd_weight"};
    if (wanted > (FORWARD | BACKWARD_DATA | BACKWARD_WEIGHT))
        record_refuse(record, "-F must be from 0 to 7");
    record_ignore_rest(record,
                       "t time i iter V verify C verification_cache w wall s search S solution "
                       "P printconv o dump_output G gpualloc trans_output_pad_d "
                       "trans_output_pad_h trans_output_pad_w % Y X");
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        if (wanted && !(wanted & (1 << i)))
            continue;
        ProblemDraft draft = *shape;
        draft_text(&draft, "direction", directions[i]);
        draft_text(&draft, "epilogue", bias && 1 << i == FORWARD ? "acc+bias" : NULL);
        draft_add(&draft, "align");
    }
}

static void read_conv(Record *record, const char *dtype, bool logged) {
    Sliding sliding = {.axes = read_axis_count(record, "_ spatial_dim")};
    int axes = sliding.axes;
    read_axes(record, (AxisFlags){"! in_d", "H in_h", "W in_w"}, 1, 32, axes, sliding.size);
    read_axes(record, (AxisFlags){"@ fil_d", "y fil_h", "x fil_w"}, 1, 3, axes, sliding.window);
    read_axes(record, (AxisFlags){"# conv_stride_d", "u conv_stride_h", "v conv_stride_w"}, 1, 1,
              axes, sliding.stride);
    read_axes(record, (AxisFlags){"^ dilation_d", "l dilation_h", "j dilation_w"}, 1, 1, axes,
              sliding.dilation);
    read_axes(record, (AxisFlags){"$ pad_d", "p pad_h", "q pad_w"}, 0, 0, axes, sliding.pad);
    const char *mode = record_text(record, "m mode", "conv");
    bool transposed = listed_loosely(mode, "trans");
    if (!transposed && !listed_loosely(mode, "conv"))
        record_refuse(record, "the mode '%.200s' is neither conv nor trans", mode);
    apply_pad_mode(record, &sliding, !transposed);
    if (transposed)
        untranspose(record, &sliding);

    ProblemDraft draft = draft_begin(record, "conv");
    draft_integer(&draft, "n", record_integer(record, "n batchsize", 1, 100));
    draft_integer(&draft, transposed ? "k" : "c", record_integer(record, "c in_channels", 1, 3));
    // The driver's -k counts all groups, but the library logs a transposed filter's own extent.
    int64_t groups = record_integer(record, "g group_count", 1, 1);
    draft_integer(&draft, transposed ? "c" : "k",
                  capped_product(record_integer(record, "k out_channels", 1, 32),
                                 transposed && logged ? groups : 1));
    draft_integer(&draft, "groups", groups);
    record_assume_defaults(
        record, "n batchsize,c in_channels,k out_channels,H in_h,W in_w,y fil_h,x fil_w");
    draft_sliding(&draft, &sliding);
    read_conv_layouts(&draft, transposed);
    draft_text(&draft, "dtype", dtype);
    add_directions(&draft, transposed);
}

typedef struct {
    int rank;
    int64_t lengths[2 + MOST_SPATIAL_AXES];
    const char *layout;
} PoolInput;

// "32x64x56x56", up to a comma. Returns how many there are, or 0.
static int parse_lengths(const char *text, int64_t values[2 + MOST_SPATIAL_AXES]) {
    int count = 0;
    char *end = "x";
    for (bool ok = matches("^\\d{1,15}(x\\d{1,15}){3,4}(,|$)", text); ok && *end == 'x';
         text = end + 1)
        values[count++] = strtoll(text, &end, 10);
    return count;
}

// An axis of one element may have any stride.
static bool has_packed_strides(const PoolInput *input, const int64_t *strides, bool channels_last) {
    int64_t expected = 1;
    for (int place = input->rank - 1; place >= 0; place--) {
        int axis = place;
        if (channels_last && place > 0)
            axis = place == input->rank - 1 ? 1 : place + 1;
        if (input->lengths[axis] > 1 && strides[axis] != expected)
            return false;
        expected = capped_product(expected, input->lengths[axis]);
    }
    return true;
}

// "NxC[xD]xHxW[,layout or strides]"
static PoolInput parse_pool_input(Record *record, const char *text) {
    PoolInput input = {.layout = "nchw"};
    int64_t strides[2 + MOST_SPATIAL_AXES] = {0};
    const char *comma = strchr(text, ',');
    bool has_strides = comma && isdigit((unsigned char)comma[1]);
    input.rank = parse_lengths(text, input.lengths);
    if (input.rank < 4 || (has_strides && parse_lengths(comma + 1, strides) != input.rank)) {
        record_refuse(record, "'%.200s' is not a tensor such as 32x64x56x56,NCHW", text);
        return (PoolInput){4, {1, 1, 1, 1}, "nchw"};
    }
    if (comma && !has_strides)
        input.layout = read_layout(record, comma + 1);
    else if (has_strides && !has_packed_strides(&input, strides, false))
        input.layout =
            read_layout(record, has_packed_strides(&input, strides, true) ? "NHWC" : "with gaps");
    return input;
}

// -W was the width, and is now the whole tensor.
static PoolInput read_pool_input(Record *record) {
    const char *tensor = record_text(record, "W input", "");
    if (strchr(tensor, 'x') || record_find(record, "input"))
        return parse_pool_input(record, tensor);
    int axes = read_axis_count(record, "d spatial_dim");
    PoolInput input = {2 + axes,
                       {record_integer(record, "n batchsize", 1, 100),
                        record_integer(record, "c in_channels", 1, 3)},
                       "nchw"};
    record_assume_defaults(record, "n batchsize,c in_channels,H in_h,W in_w");
    read_axes(record, (AxisFlags){"D in_d", "H in_h", "W in_w"}, 1, 32, axes, input.lengths + 2);
    return input;
}

static void read_pool(Record *record, const char *dtype) {
    PoolInput input = read_pool_input(record);
    int axes = input.rank - 2;
    Sliding sliding = {.axes = axes, .dilation = {1, 1, 1}};
    memcpy(sliding.size, input.lengths + 2, sizeof sliding.size);
    read_axes(record, (AxisFlags){"Z win_d", "y win_h", "x win_w"}, 1, 3, axes, sliding.window);
    // -v and -u are the other way round than for conv.
    read_axes(record, (AxisFlags){"s pool_stride_d", "v pool_stride_h", "u pool_stride_w"}, 1, 1,
              axes, sliding.stride);
    read_axes(record, (AxisFlags){"o pad_d", "p pad_h", "q pad_w"}, 0, 0, axes, sliding.pad);
    apply_pad_mode(record, &sliding, true);
    int64_t wanted = record_integer(record, "F forw", 0, 0);
    if (wanted > BACKWARD_DATA)
        record_refuse(record, "-F must be from 0 to 2");
    const char *mode = record_text(record, "m mode", "max");
    bool counts_padding = listed_loosely(mode, "avg_in");
    record_ignore_rest(record,
                       "t time i iter V verify w wall P print M index_position I index_type");

    for (int way = FORWARD; way <= BACKWARD_DATA; way++) {
        if (wanted && wanted != way)
            continue;
        ProblemDraft draft = draft_begin(record, way == FORWARD ? "pool" : "pool_backward");
        draft_integer(&draft, "n", input.lengths[0]);
        draft_integer(&draft, "c", input.lengths[1]);
        draft_sliding(&draft, &sliding);
        draft_text(&draft, "layout", input.layout);
        draft_text(&draft, "mode", counts_padding ? "avg" : mode);
        draft_text(&draft, "count_pad", counts_padding ? "true" : NULL);
        draft_text(&draft, "dtype", dtype);
        draft_add(&draft, "align");
    }
}

static void read_line(Record *record, char *text) {
    // "[LogCmdFindConvolution] ./bin/MIOpenDriver conv" is a search, which the calls follow.
    bool logged = *text == '[';
    record->count = matches("^\\[logcmdfind", text) ? 0 : record->count;
    text = skip_word(strcasestr(text, "miopendriver"));
    char *options = skip_word(text);
    text[strcspn(text, " \t")] = '\0';
    make_lower_case(text);
    bool convolves = starts_with(text, "conv"), pools = starts_with(text, "pool");
    const char *type = convolves || pools ? text + strlen("conv") : "";
    if ((!convolves && !pools) || (*type && !type_name(type)))
        record_decline(record, "the routine %.40s", text);
    record->exact_case = true;
    record_add_flags(record, options);
    record_check_end(record, logged ? "F t" : NULL);
    const char *dtype = *type ? record_type(record, type) : "f32";
    if (convolves)
        read_conv(record, dtype, logged);
    else
        read_pool(record, dtype);
}

const LineFormat miopen_line = {
    "miopendriver",
    "(\\[logcmd[^[]*?)?miopendriver(?=\\S{0,80}\\s+([a-z]\\S*\\s+-|(conv|pool)\\S*\\s*$))",
    read_line, command_joint};
