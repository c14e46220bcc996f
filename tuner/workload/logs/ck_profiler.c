// Composable Kernel's profiler: "ckProfiler gemm 1 1 1 1 0 1 3840 4096 4096 -1 -1 -1".
#include "workload/logs/log.h"
#include "workload/quantized/calls.h"

// Arguments, where "-" is one that only steers the profiler.
#define GEMM "type layout - - - - M N K lda ldb "
#define BATCHED GEMM "ldc stride_a stride_b stride_c batch"
#define CONV "type layout - - - - axes G N K C"
// Types by their number: one for all tensors, those of A, B and the output, or "-" if we lack them.
#define USUAL "f32 f16 bf16 i8 "
#define WITH_F8 USUAL "f8,f16,f16 f16,f8,f16 - f8,f8,bf16"
#define WITH_I8 "f16,i8,f16 bf16,i8,bf16"
#define ONLY_F8 "- - - - - - - f8,f8,bf16"
#define POOLED "f16 f32 - i8 - bf16 - f8"
#define CONTRACTION "type compute axes layout - - - - alpha"

typedef struct {
    const char *names, *arguments, *types, *fields;
    // A convolution's, by their number. Those that start with g have the groups outermost.
    // The filter's follows a comma where it differs.
    const char *layouts;
} CkRoutine;

static const CkRoutine routines[] = {
    {"gemm", GEMM "ldc", USUAL "f8"},
    {"gemm_universal gemm_splitk gemm_universal_streamk", GEMM "ldc", WITH_F8},
    {"gemm_streamk", GEMM "ldc", USUAL},
    {"gemm_universal_reduce", GEMM "ldc", USUAL "f8,f16,f16 bf16,i8,bf16"},
    {"batched_gemm", BATCHED, USUAL},
    {"batched_gemm_multi_d", BATCHED, "f16 i8"},
    {"gemm_bilinear", GEMM "ldd ldc alpha beta", USUAL},
    {"gemm_fastgelu", GEMM "ldc", USUAL, "epilogue=gelu_tanh(acc)"},
    {"gemm_add", GEMM "ld0 ldc", WITH_I8, "epilogue=acc+d0"},
    {"gemm_add_relu", GEMM "ld0 ldc", WITH_I8, "epilogue=relu(acc+d0)"},
    {"gemm_add_silu", GEMM "ld0 ldc", WITH_I8, "epilogue=silu(acc+d0)"},
    {"gemm_add_fastgelu", GEMM "ld0 ldc", USUAL WITH_I8, "epilogue=gelu_tanh(acc+d0)"},
    {"gemm_add_add_fastgelu", GEMM "ld0 ld1 ldc", USUAL, "epilogue=gelu_tanh(acc+d0+d1)"},
    {"gemm_add_multiply", GEMM "ld0 ld1 ldc", USUAL, "epilogue=(acc+d0)*d1"},
    {"gemm_multiply_add", GEMM "ld0 ld1 ldc", "f16", "epilogue=acc*d0+d1"},
    {"gemm_multiply_multiply", GEMM "ld_scale_n ld_scale_m ldc", ONLY_F8},
    {"gemm_ab_scale", "type layout tile - - - - M N K lda ldb ldc", ONLY_F8},
    {"conv_fwd", CONV, USUAL, NULL, "gnchw gnhwc"},
    {"conv_bwd_data", CONV, USUAL, "direction=bwd_data", "gnchw gnhwc"},
    {"grouped_conv_fwd", "type layout - - - - - axes G N K C", USUAL "f8", NULL,
     "gnhwc nhwc nchw,nhwc nchw"},
    {"grouped_conv_bwd_data", CONV, "f32 f16 bf16", "direction=bwd_data",
     "gnhwc nhwc nchw,nhwc nchw"},
    {"grouped_conv_bwd_weight", CONV, "f32 f16 bf16,bf16,f32 - i8 bf16", "direction=bwd_weight",
     "gnchw gnhwc nhwc nchw,nhwc nchw"},
    {"max_pool2d_fwd", "type - - - - indices", "f32 bf16 f16 i8 f8"}, // not as its help says
    {"max_pool3d_fwd", "type - - - - indices", POOLED},
    {"pool3d_fwd", "type - - - - indices averages", POOLED},
    {"max_pool2d_bwd max_pool3d_bwd avg_pool2d_bwd avg_pool3d_bwd", "type - - - -", POOLED},
    {"contraction_scale", CONTRACTION, "f32 f64 f16 bf16"},
    {"contraction_bilinear", CONTRACTION " beta", "f32 f64 f16 bf16"},
};

// The word of `list` whose number the argument gives.
static char *read_choice(Record *record, const char *argument, const char *list) {
    int64_t number = record_integer(record, argument, 0, REQUIRED);
    for (int64_t i = 0; i < number && *list; i++)
        list = skip_word(list);
    if (!*list || *list == '-')
        record_decline(record, "%s %lld of %s", argument, (long long)number,
                       record->pairs[0].value);
    return record_format(record, "%.*s", (int)strcspn(list, " "), list);
}

static int64_t read_stride(Record *record, const char *name) {
    return larger(PACKED, record_integer(record, name, -MOST_WHOLE, PACKED));
}

// An epilogue's operand is packed, or one row that all rows share.
static const char *read_operand(Record *record, int number, int64_t n) {
    int64_t ld = read_stride(record, number ? "ld1" : "ld0");
    if (ld > 0 && ld != n)
        record_decline(record, "an epilogue's operand with padding");
    return ld ? "" : record_format(record, "d%d_shape=n", number);
}

static void read_gemm(Record *record, const CkRoutine *routine, GemmCall call) {
    const char *layout = read_choice(record, "layout", "rr rc cr cc");
    gemm_call_read_sizes(&call, record, REQUIRED);
    call.a = (CallMatrix){starts_with(layout, "c"), read_stride(record, "lda"),
                          read_stride(record, "stride_a")};
    call.b = (CallMatrix){ends_with(layout, "c"), read_stride(record, "ldb"),
                          read_stride(record, "stride_b")};
    call.c = (CallMatrix){false, read_stride(record, "ldc"), read_stride(record, "stride_c")};
    call.alpha = record_real(record, "alpha", call.alpha);
    call.beta = record_real(record, "beta", call.beta);
    int64_t ldd = read_stride(record, "ldd");
    if (record_find(record, "ldd") && (ldd == PACKED ? call.n : ldd) != larger(call.c.ld, call.n))
        record_decline(record, "C and D with different strides");
    ck_read_scales(record, &call);
    call.fields = record_format(record, "%s %s %s", routine->fields ? routine->fields : "",
                                read_operand(record, 0, call.n), read_operand(record, 1, call.n));
    gemm_call_add(&call, record, "align");
}

static bool has_more(const char *rest) {
    return rest && matches("^\\s*(?!2>)\\d", rest);
}

// Takes the field's value for each axis off the arguments.
static void draft_next(ProblemDraft *draft, const char *field, int64_t axes, char **rest,
                       int64_t *values) {
    for (int i = 0; i < axes; i++) {
        record_add_words(draft->record, "axis", rest, " \t;");
        values[i] = record_integer(draft->record, "axis", 0, 1);
    }
    draft_axes(draft, field, values, (int)axes);
}

// K and C are those of one group.
static void read_conv(ProblemDraft *draft, const CkRoutine *routine, char **rest) {
    static const char *const lists[] = {"filter", "size", "stride", "dilation", "pad", "pad_end"};
    Record *record = draft->record;
    int64_t axes = smaller(record_integer(record, "axes", 1, 1), MOST_SPATIAL_AXES);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        draft_next(draft, lists[i], axes, rest, (int64_t[MOST_SPATIAL_AXES]){0});
    if (strstr(routine->names, "weight"))
        record_add_words(record, "-", rest, " \t;");
    int64_t groups = record_integer(record, "G", 1, 1);
    char *filter_layout = read_choice(record, "layout", routine->layouts);
    const char *layout = strsep(&filter_layout, ",");
    if (*layout == 'g' && groups > 1 && !has_more(*rest))
        record_decline(record, "groups as the outermost axis");
    draft_integer(draft, "n", record_integer(record, "N", 1, 1));
    draft_integer(draft, "c", capped_product(groups, record_integer(record, "C", 1, 1)));
    draft_integer(draft, "k", capped_product(groups, record_integer(record, "K", 1, 1)));
    draft_integer(draft, "groups", groups);
    draft_text(draft, "layout", layout + (*layout == 'g'));
    draft_text(draft, "filter_layout", filter_layout);
}

// "--length 2 32 30 30 --wsize 2 2 ...". An average counts the padding.
static void read_pooling(ProblemDraft *draft, const char *name, char *rest) {
    static const char *const fields[] = {"size", "window", "stride", "dilation", "pad", "pad_end"},
                             *const flags[] = {"length",    "wsize", "wstride",
                                               "wdilation", "pad1",  "pad2"};
    Record *record = draft->record;
    pattern_replace("(?<=\\d)(?<!pad\\d)\\s+(?=\\d(?!>))", rest, "x");
    record_add_flags(record, rest);
    record_add_match(record, "n c length", record_text(record, "length", ""),
                     "^(\\d+)x(\\d+)x(.*)");
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *value = record_text(record, flags[i], "");
        if (!matches(strchr(name, '3') ? "^\\d+x\\d+x\\d+$" : "^\\d+x\\d+$", value))
            record_refuse(record, "--%s needs a value for each axis", flags[i]);
        draft_text(draft, fields[i], value);
    }
    draft_text(draft, "n", record_find(record, "n"));
    draft_text(draft, "c", record_find(record, "c"));
    if (matches("^avg", name) || record_switch(record, "averages")) {
        draft_fields(draft, "mode=avg count_pad=true");
    } else if (record_switch(record, "indices") || matches("bwd", name)) {
        draft_text(draft, "indices", matches("bwd", name) ? NULL : "true");
        record_assume(record, "indices within a plane, for ckProfiler's within the tensor");
    }
}

static void read_contraction(ProblemDraft *draft, const char *dtype, char **rest) {
    static const char *const strides[] = {"a_strides", "b_strides", "out_strides", "c_strides"};
    Record *record = draft->record;
    if (!equal(read_choice(record, "compute", "f32 f64"), equal(dtype, "f64") ? "f64" : "f32"))
        record_decline(record, "mixed types");
    read_choice(record, "axes", "- - 2");
    draft_text(draft, "alpha", record_find(record, "alpha"));
    draft_text(draft, "beta", record_find(record, "beta"));
    int64_t sizes[3][2];
    for (int i = 0; i < 3; i++)
        draft_next(draft, (const char *[]){"m", "n", "k"}[i], 2, rest, sizes[i]);
    // The innermost axes of A and of B as the program lays them out; its help has B's reversed.
    const char *innermost = read_choice(record, "layout", "kk kn mk mn");
    for (int i = 0; i < 2 && record->verdict == RECORD_TUNABLE; i++) {
        int64_t plane = capped_product(sizes[i][0], sizes[i][1]);
        if (innermost[i] != 'k')
            draft_axes(draft, strides[i],
                       (int64_t[]){sizes[i][1], 1, capped_product(plane, sizes[2][1]), plane}, 4);
    }
    for (int i = 0, count = record_find(record, "beta") ? 4 : 3;
         i < count && (i || has_more(*rest)); i++)
        draft_next(draft, strides[i], 4, rest, (int64_t[4]){0});
}

static void read_line(Record *record, char *text) {
    const char *name = strsep(&text, " \t");
    const CkRoutine *routine = routines;
    while (routine + 1 < routines + COUNT_OF(routines) && !listed_loosely(name, routine->names))
        routine++;
    if (!listed_loosely(name, routine->names))
        record_decline(record, "the routine %.40s", name);
    record_add_pair(record, "routine", name);
    record_add_words(record, routine->arguments, &text, " \t;\\`\"'");
    GemmCall call = gemm_call_begin();
    char *types = read_choice(record, "type", routine->types);
    call.dtype = strsep(&types, ",");
    call.b_dtype = strsep(&types, ",");
    call.out = types ? types : call.dtype;
    if (matches("gemm", name)) {
        read_gemm(record, routine, call);
        return;
    }
    const char *op = matches("pool.*bwd", name) ? "pool_backward" : "pool";
    op = matches("contraction", name) ? "contraction" : op;
    ProblemDraft draft = draft_begin(record, routine->layouts ? "conv" : op);
    if (routine->layouts)
        read_conv(&draft, routine, &text);
    else if (equal(op, "contraction"))
        read_contraction(&draft, call.dtype, &text);
    else
        read_pooling(&draft, name, text ? text : (char[]){""});
    // Versions differ in their first arguments, and only the count would show a shift.
    if (has_more(text))
        record_refuse(record, "there are too many arguments");
    draft_text(&draft, "dtype", call.dtype);
    draft_text(&draft, "out", call.out);
    draft_fields(&draft, routine->fields);
    draft_add(&draft, "align");
}

const LineFormat ck_profiler_line = {"ckprofiler", "ckprofiler\\S{0,80}\\s+\\K[a-z](?=\\S*\\s+\\d)",
                                     read_line};
