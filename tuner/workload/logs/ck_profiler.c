// Composable Kernel's profiler: "ckProfiler gemm 1 1 1 1 0 1 3840 4096 4096 -1 -1 -1".
#include "base/memory.h"
#include "base/number.h"
#include "workload/gemm_call.h"
#include "workload/logs/log.h"

#include <ctype.h>
#include <string.h>

// Arguments, where "-" is one that only steers the profiler.
#define GEMM "type layout - - - - M N K lda ldb "
#define BATCHED GEMM "ldc stride_a stride_b stride_c batch"
#define CONV "type layout - - - - axes G N K C"
// Types by their number: one for all tensors, those of A, B and the output, or "-" if we lack them.
#define USUAL "f32 f16 bf16 i8 "
#define WITH_F8 USUAL "f8,f16,f16 f16,f8,f16 - f8,f8,bf16"
#define WITH_I8 "f16,i8,f16 bf16,i8,bf16"
#define ONLY_F8 "- - - - - - - f8,f8,bf16"

typedef struct {
    const char *names, *arguments, *types, *fields;
    // A convolution's, by their number. Those that start with g have the groups outermost.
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
     "gnhwc nhwc - nchw"},
    {"grouped_conv_bwd_data", CONV, "f32 f16 bf16", "direction=bwd_data", "gnhwc nhwc - nchw"},
    {"grouped_conv_bwd_weight", CONV, "f32 f16 bf16,bf16,f32 - i8 bf16", "direction=bwd_weight",
     "gnchw gnhwc nhwc - nchw"},
};

static const char *locate(const char *line, const char *marker) {
    (void)line;
    const char *operation = skip_word(marker);
    return isalpha((unsigned char)*operation) && isdigit((unsigned char)*skip_word(operation))
               ? operation
               : NULL;
}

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
    call.a.transposed = starts_with(layout, "c");
    call.b.transposed = ends_with(layout, "c");
    gemm_call_read_sizes(&call, record, REQUIRED);
    call.a = (CallMatrix){call.a.transposed, read_stride(record, "lda"),
                          read_stride(record, "stride_a")};
    call.b = (CallMatrix){call.b.transposed, read_stride(record, "ldb"),
                          read_stride(record, "stride_b")};
    call.c = (CallMatrix){false, read_stride(record, "ldc"), read_stride(record, "stride_c")};
    call.alpha = record_real(record, "alpha", call.alpha);
    call.beta = record_real(record, "beta", call.beta);
    int64_t ldd = read_stride(record, "ldd");
    if (record_find(record, "ldd") && (ldd == PACKED ? call.n : ldd) != larger(call.c.ld, call.n))
        record_decline(record, "C and D with different strides");
    if (record_find(record, "ld_scale_m"))
        call.a.scale = call.b.scale = SCALE_VECTOR;
    if (record_switch(record, "ld_scale_m") || record_switch(record, "ld_scale_n"))
        record_decline(record, "a scale for each element");
    if (record_find(record, "tile")) {
        call.a.scale = record_switch(record, "tile") ? SCALE_1X128 : SCALE_128X128;
        call.b.scale = SCALE_128X128;
    }
    call.fields = record_format(record, "%s %s %s", routine->fields ? routine->fields : "",
                                read_operand(record, 0, call.n), read_operand(record, 1, call.n));
    gemm_call_add(&call, record, "align");
}

// K and C are those of one group.
static void read_conv(Record *record, const CkRoutine *routine, const GemmCall *types, char *rest) {
    Sliding sliding = {.axes =
                           (int)clamp(record_integer(record, "axes", 1, 1), 1, MOST_SPATIAL_AXES)};
    int64_t *const lists[] = {sliding.window,   sliding.size, sliding.stride,
                              sliding.dilation, sliding.pad,  sliding.pad_end};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (int axis = 0; axis < sliding.axes; axis++) {
            record_add_words(record, "axis", &rest, " \t;");
            lists[list][axis] = record_integer(record, "axis", list < 4, 1);
        }
    }
    // Versions differ in their first arguments, and only the count would show a shift.
    if (strstr(routine->names, "weight"))
        record_add_words(record, "-", &rest, " \t;");
    if (rest && isdigit((unsigned char)rest[strspn(rest, " \t")]) && !starts_with(rest, "2>"))
        record_refuse(record, "there are too many arguments");
    int64_t groups = record_integer(record, "G", 1, 1);
    const char *layout = read_choice(record, "layout", routine->layouts);
    if (*layout == 'g' && groups > 1)
        record_decline(record, "groups as the outermost axis");
    ProblemDraft draft = draft_begin(record, "conv");
    draft_integer(&draft, "n", record_integer(record, "N", 1, 1));
    draft_integer(&draft, "c", capped_product(groups, record_integer(record, "C", 1, 1)));
    draft_integer(&draft, "k", capped_product(groups, record_integer(record, "K", 1, 1)));
    draft_integer(&draft, "groups", groups);
    draft_sliding(&draft, &sliding);
    draft_text(&draft, "layout", layout + (*layout == 'g'));
    draft_text(&draft, "dtype", types->dtype);
    draft_text(&draft, "out", types->out);
    draft_fields(&draft, routine->fields);
    draft_add(&draft, "align");
}

static void read_line(Record *record, char *text) {
    const char *name = strsep(&text, " \t");
    const CkRoutine *routine = routines;
    while (!listed_loosely(name, routine->names)) {
        if (++routine == routines + COUNT_OF(routines)) {
            record_decline(record, "the routine %.40s", name);
            return;
        }
    }
    record_add_pair(record, "routine", name);
    record_add_words(record, routine->arguments, &text, " \t;\\`\"'");
    GemmCall call = gemm_call_begin();
    char *types = read_choice(record, "type", routine->types);
    call.dtype = strsep(&types, ",");
    call.b_dtype = strsep(&types, ",");
    call.out = types ? types : call.dtype;
    if (routine->layouts)
        read_conv(record, routine, &call, text);
    else
        read_gemm(record, routine, call);
}

const LineFormat ck_profiler_line = {"ckprofiler", locate, read_line};
