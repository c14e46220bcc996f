// The references of convolution and pooling, against oneDNN in f32.
#include "tests/ops/loaded.h"

#ifndef HAVE_ONEDNN
int main(void) {
    print_message("SKIPPED: oneDNN was not installed when cmake ran\n");
    return 77;
}
#else

#include "base/memory.h"
#include "base/number.h"
#include "tests/ops/draw.h"

#include <dnnl.h>
#include <stdlib.h>

#define CHECK(call) assert_int_equal(call, dnnl_success)

enum { CASES = 8 };

static dnnl_engine_t engine;
static dnnl_stream_t stream;

typedef struct {
    int axes;
    bool channels_last, ceil_mode;
    dnnl_dims_t size, window, stride, gap, pad, pad_end, out_size;
    dnnl_dims_t overhung_end; // with what ceil_mode adds, which oneDNN takes as padding
} Sliding;

typedef struct {
    dnnl_memory_desc_t desc;
    int64_t count;
    float *values;
} Image;

// Pooling gets pads smaller than its window, so that no window is all padding.
static void draw_axis(Sliding *s, int axis, bool pooling) {
    int64_t window = s->window[axis] = draw(1, 4), stride = s->stride[axis] = draw(1, 3);
    s->gap[axis] = window > 1 ? draw(0, 2) : 0;
    int64_t reach = (window - 1) * (s->gap[axis] + 1) + 1;
    int64_t pad = s->pad[axis] = draw(0, window - pooling);
    s->pad_end[axis] = draw(0, window - pooling);
    int64_t size = s->size[axis] = reach + draw(0, 12 / (int64_t)s->axes - 1);
    int64_t travel = size + pad + s->pad_end[axis] - reach;
    int64_t steps = (travel + (s->ceil_mode ? stride - 1 : 0)) / stride;
    steps -= s->ceil_mode && steps * stride >= size + pad;
    s->out_size[axis] = steps + 1;
    s->overhung_end[axis] = s->pad_end[axis] + larger(0, steps * stride - travel);
}

static void draw_sliding(Sliding *s, const char *window, Text *text) {
    int64_t dilation[3] = {0};
    for (int axis = 0; axis < s->axes; axis++) {
        draw_axis(s, axis, equal(window, "window"));
        dilation[axis] = s->gap[axis] + 1;
    }
    add_axes(text, "size", s->size, s->axes);
    add_axes(text, window, s->window, s->axes);
    add_axes(text, "stride", s->stride, s->axes);
    add_axes(text, "dilation", dilation, s->axes);
    add_axes(text, "pad", s->pad, s->axes);
    add_axes(text, "pad_end", s->pad_end, s->axes);
    text_add(text, s->channels_last ? " layout=nhwc" : " layout=nchw");
}

// A filter has `groups`, which oneDNN takes as an axis. `tensor` is NULL for the output.
static Image image_of(const Sliding *s, int64_t groups, int64_t count, int64_t channels,
                      const int64_t *size, const char *tensor) {
    dnnl_dims_t dims = {groups, count, channels}, strides = {0};
    int64_t stride = s->channels_last ? channels : 1;
    for (int axis = s->axes - 1; axis >= 0; axis--) {
        dims[3 + axis] = size[axis];
        strides[3 + axis] = stride;
        stride *= size[axis];
    }
    strides[2] = s->channels_last ? 1 : stride;
    strides[1] = s->channels_last ? stride : stride * channels;
    strides[0] = strides[1] * count;
    Image image = {.count = strides[0] * larger(groups, 1)};
    CHECK(dnnl_memory_desc_init_by_strides(&image.desc, s->axes + 3 - !groups, dims + !groups,
                                           dnnl_f32, strides + !groups));
    image.values = allocate((size_t)image.count, sizeof(float));
    for (int64_t i = 0; tensor && i < image.count; i++)
        image.values[i] = (float)input(tensor, i);
    return image;
}

static void execute(const void *operation, const_dnnl_primitive_desc_t forward, int count,
                    const Image *images, const int *roles) {
    dnnl_primitive_desc_t description = NULL;
    dnnl_primitive_t primitive = NULL;
    dnnl_exec_arg_t arguments[3] = {{0}};
    CHECK(dnnl_primitive_desc_create(&description, operation, NULL, engine, forward));
    CHECK(dnnl_primitive_create(&primitive, description));
    for (int i = 0; i < count; i++) {
        arguments[i].arg = roles[i];
        CHECK(dnnl_memory_create(&arguments[i].memory, &images[i].desc, engine, images[i].values));
    }
    CHECK(dnnl_primitive_execute(primitive, stream, count, arguments));
    CHECK(dnnl_stream_wait(stream));
    for (int i = 0; i < count; i++)
        CHECK(dnnl_memory_destroy(arguments[i].memory));
    CHECK(dnnl_primitive_destroy(primitive));
    CHECK(dnnl_primitive_desc_destroy(description));
}

static void expect_image(const Harness *harness, const Image *image, double tolerance) {
    const Tensor *out = &harness->buffers.tensors[harness->buffers.first_output];
    assert_int_equal(view_count(&out->view), image->count);
    for (int64_t i = 0; i < image->count; i++)
        expect_reference(i, image->values[i], tolerance);
}

enum { INPUT, FILTER, OUTPUT, IMAGE_COUNT };

typedef struct {
    const char *name, *tensors[IMAGE_COUNT];
    int result, roles[IMAGE_COUNT];
} Direction;

static const Direction directions[] = {
    {"fwd", {"a", "b", NULL}, OUTPUT, {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST}},
    {"bwd_data", {NULL, "b", "a"}, INPUT, {DNNL_ARG_DIFF_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_DST}},
    {"bwd_weight",
     {"b", NULL, "a"},
     FILTER,
     {DNNL_ARG_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_DST}},
};

static void convolve(const Sliding *s, const Direction *direction, const Image *images) {
    const dnnl_memory_desc_t *in = &images[INPUT].desc, *filter = &images[FILTER].desc,
                             *out = &images[OUTPUT].desc;
    dnnl_convolution_desc_t conv;
    dnnl_primitive_desc_t forward = NULL;
    CHECK(dnnl_dilated_convolution_forward_desc_init(&conv, dnnl_forward_training,
                                                     dnnl_convolution_direct, in, filter, NULL, out,
                                                     s->stride, s->gap, s->pad, s->pad_end));
    CHECK(dnnl_primitive_desc_create(&forward, &conv, NULL, engine, NULL));
    if (direction->result == INPUT)
        CHECK(dnnl_dilated_convolution_backward_data_desc_init(&conv, dnnl_convolution_direct, in,
                                                               filter, out, s->stride, s->gap,
                                                               s->pad, s->pad_end));
    if (direction->result == FILTER)
        CHECK(dnnl_dilated_convolution_backward_weights_desc_init(&conv, dnnl_convolution_direct,
                                                                  in, filter, NULL, out, s->stride,
                                                                  s->gap, s->pad, s->pad_end));
    execute(&conv, direction->result == OUTPUT ? NULL : forward, IMAGE_COUNT, images,
            direction->roles);
    CHECK(dnnl_primitive_desc_destroy(forward));
}

// The tensor `odd` has the layout that the input does not, unless it is the input.
static void check_conv(Sliding s, const Direction *direction, const char *types, int odd) {
    int64_t n = draw(1, 3), groups = draw(1, 3), c = draw(1, 5), k = draw(1, 5);
    Text text = {0};
    text_printf(&text, "conv n=%d c=%d k=%d groups=%d direction=%s %s", (int)n, (int)(groups * c),
                (int)(groups * k), (int)groups, direction->name, types);
    draw_sliding(&s, "filter", &text);
    Sliding filter = s, output = s;
    filter.channels_last ^= odd == FILTER;
    output.channels_last ^= odd == OUTPUT;
    text_printf(&text, " filter_layout=%s out_layout=%s", filter.channels_last ? "nhwc" : "nchw",
                output.channels_last ? "nhwc" : "nchw");
    const Harness *harness = load(text.data, GFXTUNE_INIT_DECIMAL);
    Image images[] = {image_of(&s, 0, n, groups * c, s.size, direction->tensors[INPUT]),
                      image_of(&filter, groups, k, c, s.window, direction->tensors[FILTER]),
                      image_of(&output, 0, n, groups * k, s.out_size, direction->tensors[OUTPUT])};
    convolve(&s, direction, images);
    // The smallest term is 2^-12.
    double tolerance = field("dtype") == GFXTUNE_I8 ? 0 : 1e-4;
    for (int i = 0; i < IMAGE_COUNT; i++) {
        if (i == direction->result)
            expect_image(harness, &images[i], tolerance);
        free(images[i].values);
    }
    text_free(&text);
}

TEST(convolution_agrees_in_every_direction_layout_and_number_of_axes) {
    static const char *const types[] = {"dtype=f32", "dtype=f16", "dtype=i8", "dtype=bf16",
                                        "dtype=f32"};
    for (int variant = 0; variant < 18; variant++)
        for (int i = 0; i < CASES; i++)
            check_conv((Sliding){.axes = 1 + variant % 3, .channels_last = variant / 3 % 2},
                       &directions[variant / 6], types[variant % COUNT_OF(types)],
                       (variant + variant / 6) % IMAGE_COUNT);
}

// oneDNN keeps its indices to itself, so each of ours must point at the maximum that it found.
static void expect_indices(const Harness *harness, const Sliding *s, const Image *images) {
    const double *indices = (const double *)harness->buffers.expected.memory + images[1].count;
    int64_t c = field("c"), pixels = field("size"), out_pixels = field("out_size");
    for (int64_t i = 0; i < images[1].count; i++) {
        int64_t index = (int64_t)indices[i];
        assert_in_range(index, 0, pixels - 1);
        int64_t offset = s->channels_last ? (i / c / out_pixels * pixels + index) * c + i % c
                                          : i / out_pixels * pixels + index;
        assert_true(images[0].values[offset] == images[1].values[i]);
    }
}

static void check_pool(Sliding s, dnnl_alg_kind_t kind) {
    bool is_max = kind == dnnl_pooling_max, counts_pad = kind == dnnl_pooling_avg_include_padding;
    int64_t n = draw(1, 3), c = draw(1, 9);
    s.ceil_mode = !counts_pad && draw(0, 1); // oneDNN would count the overhang too
    Text text = {0};
    text_printf(&text, "pool n=%d c=%d ceil_mode=%d count_pad=%d %s", (int)n, (int)c, s.ceil_mode,
                counts_pad, is_max ? "indices=true" : "mode=avg");
    draw_sliding(&s, "window", &text);
    const Harness *harness = load(text.data, GFXTUNE_INIT_DECIMAL);
    Image images[] = {image_of(&s, 0, n, c, s.size, "a"), image_of(&s, 0, n, c, s.out_size, NULL)};
    dnnl_pooling_v2_desc_t pool;
    CHECK(dnnl_pooling_v2_forward_desc_init(&pool, dnnl_forward_inference, kind, &images[0].desc,
                                            &images[1].desc, s.stride, s.window, s.gap, s.pad,
                                            s.overhung_end));
    execute(&pool, NULL, 2, images, (int[]){DNNL_ARG_SRC, DNNL_ARG_DST});
    expect_image(harness, &images[1], is_max ? 0 : 1e-6);
    if (is_max)
        expect_indices(harness, &s, images);
    free(images[0].values);
    free(images[1].values);
    text_free(&text);
}

TEST(pooling_agrees_in_every_mode_layout_and_number_of_axes) {
    static const dnnl_alg_kind_t kinds[] = {dnnl_pooling_max, dnnl_pooling_avg_exclude_padding,
                                            dnnl_pooling_avg_include_padding};
    for (int variant = 0; variant < 9; variant++)
        for (int i = 0; i < 2 * CASES; i++)
            check_pool((Sliding){.axes = 1 + variant % 3, .channels_last = variant % 2},
                       kinds[variant / 3]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolution_agrees_in_every_direction_layout_and_number_of_axes),
        cmocka_unit_test(pooling_agrees_in_every_mode_layout_and_number_of_axes),
    };
    CHECK(dnnl_engine_create(&engine, dnnl_cpu, 0));
    CHECK(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
    int failures = cmocka_run_group_tests(tests, open_cpu, close_cpu);
    dnnl_stream_destroy(stream);
    dnnl_engine_destroy(engine);
    return failures;
}
#endif
