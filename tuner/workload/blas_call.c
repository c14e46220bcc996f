// A BLAS call, in whichever form it comes.
#include "workload/quantized/calls.h"

#include <inttypes.h>
#include <math.h>

// They steer the benchmark or the choice of a solution, and leave the problem as it is.
static const char harmless[] =
    "name category i iters j cold_iters v verify timing norm_check unit_check allclose_check "
    "initialization device algo algo_method api api_method solution_index requested_solution flags "
    "atomics_mode atomics_allowed atomics_not_allowed workspace flush rotating flush_batch_count "
    "flush_memory_size use_gpu_timer print_kernel_info splitk wgm gsu_vector wgm_vector gpu_arch "
    "scale_type aux_type bias_source lde stride_e incx incy scan c_equal_d outofplace HMM "
    "pointer_mode_host pointer_mode_device log_function_name log_datatype activation_arg1 "
    "activation_arg2 skip_slow_solution_ratio use_user_args rotating_buffer "
    "iterations " RESULT_COLUMNS;

typedef struct {
    Record *record;
    BlasForm form;
    const char *library; // whose key the origin is; NULL for none
    bool is_lt, batched, strided;
    const char *precision, *a_type, *b_type, *c_type, *compute_type; // as spelled
    GemmCall call;
} BlasReading;

// "gemm_strided_batched_ex", or in a profile "rocblas_sgemm_batched_64".
static void read_rocblas_function(BlasReading *blas, const char *function) {
    if (!record_add_match(blas->record, "type_letter", function,
                          "^(?:rocblas_)?([hsdcz])?gemm((_strided)?_batched)?(_ex)?(_64)?$"))
        record_decline(blas->record, "the routine %.60s", function);
    blas->precision = record_find(blas->record, "type_letter");
    blas->batched = strcasestr(function, "batched") != NULL;
    blas->strided = strcasestr(function, "strided") != NULL;
}

static void read_function(BlasReading *blas) {
    Record *record = blas->record;
    bool is_table = blas->form == BLAS_TABLE;
    bool from_lt = blas->form == BLAS_HIPBLASLT_COMMAND ||
                   (is_table && record_find(record, "grouped_gemm hipblaslt_Gflops"));
    const char *function =
        record_text(record, "f function rocblas_function", from_lt ? "matmul" : NULL);
    blas->is_lt = function && blas->form != BLAS_ROCBLAS_COMMAND &&
                  listed_loosely(function, "matmul cublasLtMatmul");
    blas->batched = blas->strided = true;
    if (!function && !is_table)
        record_refuse(record, "the function is missing");
    else if (function && !blas->is_lt)
        read_rocblas_function(blas, function);
    if (function && !listed_loosely(function, "cublasLtMatmul"))
        blas->library = blas->is_lt ? "hipblaslt" : "rocblas";
}

// Letters become the names that the tools' tables use.
static const char *read_spelling(BlasReading *blas, const char *names, const char *fallback) {
    static const char *const spellings[][2] = {{"h", "f16_r"}, {"s", "f32_r"}, {"d", "f64_r"},
                                               {"c", "f32_c"}, {"z", "f64_c"}, {"x", "xf32_r"}};
    const char *spelling = record_text(blas->record, names, fallback);
    for (size_t i = 0; spelling && i < COUNT_OF(spellings); i++)
        if (listed_loosely(spelling, spellings[i][0]))
            return spellings[i][1];
    bool has_prefix = spelling && equal(names, "compute_type") && matches("^c.*_", spelling);
    return has_prefix ? strchr(spelling, '_') + 1 : spelling; // c_f32_r and COMPUTE_32F
}

static bool differ(const char *type, const char *other) {
    return type && other && !equal(type, other);
}

static void read_types(BlasReading *blas) {
    Record *record = blas->record;
    GemmCall *call = &blas->call;
    bool is_table = blas->form == BLAS_TABLE;
    const char *usual = blas->is_lt ? "f16_r" : "f32_r";
    const char *precision = read_spelling(blas, is_table ? TYPE_COLUMN : "r precision",
                                          blas->precision || is_table ? blas->precision : usual);
    blas->a_type = read_spelling(blas, "a_type", precision);
    blas->b_type = read_spelling(blas, "b_type", precision);
    blas->c_type = read_spelling(blas, "c_type", is_table ? NULL : precision);
    blas->compute_type =
        read_spelling(blas, "compute_type", blas->is_lt || !precision ? "f32_r" : precision);
    if (!precision)
        record_require_type_setting(record);
    call->dtype = record_type(record, blas->a_type);
    call->b_dtype = record_type(record, blas->b_type);
    call->out = record_type(record, is_table ? read_spelling(blas, OUTPUT_TYPE_COLUMN, blas->c_type)
                                             : read_spelling(blas, "d_type", precision));
    // Rounding the factors to tf32 or to 16 bits changes only those of f32.
    bool is_narrow = differ(call->dtype, "f32") && !differ(type_name(blas->compute_type), "tf32");
    const char *compute = is_narrow && type_name(blas->compute_type)
                              ? "f32"
                              : record_type(record, blas->compute_type);
    if ((fabs(call->beta) > 0 && differ(call->out, record_type(record, blas->c_type))) ||
        type_name(record_text(record, "compute_input_typeA", "none")) ||
        type_name(record_text(record, "compute_input_typeB", "none")) ||
        (equal(compute, "f64") && differ(call->dtype, "f64")))
        record_decline(record, "mixed types");
    if (record_integer(record, "math_mode", 0, 0))
        record_decline(record, "tf32 types");
    if (listed(compute, "f16 bf16") && (!is_table || record_find(record, "compute_type")))
        record_assume(record, "sums in f32, though the call allows %s", compute);
}

// A table may leave it to the settings, but never to a guess.
static bool read_transpose(const BlasReading *blas, const char *names, const char *setting) {
    const char *letter = record_text(blas->record, names, blas->form == BLAS_TABLE ? NULL : "N");
    letter = letter ? letter : settings_word(blas->record->source->settings, setting);
    if (!letter)
        record_fail(blas->record, RECORD_FATAL,
                    "the transposes are not given; add them, as in --set transA=N --set transB=T");
    return letter && record_transposed(blas->record, letter);
}

static void read_matrix(BlasReading *blas, CallMatrix *matrix, const char *ld, const char *stride) {
    Record *record = blas->record;
    bool old_defaults = blas->form == BLAS_ROCBLAS_COMMAND;
    int64_t least = call_extent(&blas->call, matrix, true);
    int64_t given = record_integer(record, ld, 0, PACKED);
    if (blas->form == BLAS_TABLE) { // which no tool has mended, and the settings may complete
        matrix->ld = given;
        matrix->stride = record_integer(record, stride, 0, PACKED);
        return;
    }
    if (given != PACKED && given < least)
        record_assume(record, "a leading dimension that is too small is raised, as the tool does");
    matrix->ld = larger(least, given == PACKED && old_defaults ? 128 : given);

    int64_t packed = gemm_call_packed_stride(&blas->call, matrix);
    matrix->stride = record_integer(record, stride, 0, old_defaults ? 16384 : packed);
    bool raises =
        !record_switch(record, "any_stride") &&
        (blas->form == BLAS_HIPBLASLT_COMMAND || (old_defaults && matrix == &blas->call.c));
    if (!blas->strided) {
        matrix->stride = packed;
    } else if (raises && matrix->stride < packed && blas->call.batch > 1) {
        matrix->stride = packed;
        record_assume(record,
                      "a short batch stride is raised, as the tool does without --any_stride");
    }
}

// D takes the place of C, which must then lie in the same way or not be read.
static void read_output(BlasReading *blas) {
    GemmCall *call = &blas->call;
    const CallMatrix c = call->c;
    if (!record_find(blas->record, "ldd stride_d"))
        return;
    read_matrix(blas, &call->c, record_find(blas->record, "ldd") ? "ldd" : "ldc",
                record_find(blas->record, "stride_d") ? "stride_d" : "stride_c");
    if (fabs(call->beta) > 0 &&
        (c.ld != call->c.ld || (call->batch > 1 && c.stride != call->c.stride)))
        record_decline(blas->record, "C and D with different strides");
}

// Once a switch, later a letter, and now a number. Traces have the mode's name.
static Scale read_scale(Record *record, const char *name) {
    static const char *const spellings[] = {"0 false none", "1 s scalar true f32_r SCALAR_32F",
                                            "2 v vector OUTER_VEC_32F"};
    const char *value = record_find(record, name);
    if (!value || !*value)
        return value ? SCALE_SCALAR : SCALE_NONE;
    for (size_t scale = 0; scale < COUNT_OF(spellings); scale++)
        if (listed_loosely(value, spellings[scale]))
            return (Scale)scale;
    return block_scale_named(record, value);
}

static void read_epilogue(BlasReading *blas) {
    static const char *const beyond_us[][2] = {
        {"gradient", "gradient epilogues"},
        {"use_e scaleE amaxD amaxDPointer dAmaxPointer epilogueAuxPointer", "a second output"},
        {"amaxScaleA amaxScaleB", "scales found from the inputs"},
        {"alphaVector pointerMode", "a vector of alphas"},
        {"swizzleA swizzleB", "shuffled weights"},
    };
    Record *record = blas->record;
    GemmCall *call = &blas->call;
    for (size_t i = 0; i < COUNT_OF(beyond_us); i++)
        for (char *rest = record_format(record, "%s", beyond_us[i][0]); rest;) {
            const char *value = record_find(record, strsep(&rest, " "));
            if (value && !listed_loosely(value, "0 false POINTER_MODE_HOST POINTER_MODE_DEVICE"))
                record_decline(record, "%s", beyond_us[i][1]);
        }
    if (record_integer(record, "batch_mode", 0, 0))
        blas->strided = false;

    call->a.scale = read_scale(record, "scaleA");
    call->b.scale = read_scale(record, "scaleB");
    call->c.scale = read_scale(record, "scaleD");
    if (read_scale(record, "scaleC") && fabs(call->beta) > 0)
        record_decline(record, "a scale on C");
    if (record_switch(record, "scaleAlpha_vector")) {
        if (call->a.scale)
            record_decline(record, "a vector of alphas together with a scale on A");
        call->a.scale = SCALE_VECTOR;
    }
    call->activation =
        record_activation(record, record_text(record, "activation_type activation", "none"));
    call->bias = record_switch(record, "bias_vector bias");
    const char *bias_type = record_text(record, "bias_type biasDataType", "default");
    if (call->bias && !listed_loosely(bias_type, "default"))
        call->bias_dtype = record_type(record, bias_type);
    if (record_integer(record, "bias_stride", 0, 0) && call->bias && call->batch > 1)
        record_decline(record, "a bias for each product of a batch");
}

// The tools' own name for a type that a record may have spelled in another way, as logs do i32_r.
static const char *tool_type(Record *record, const char *spelling) {
    const char *name = type_name(spelling);
    bool is_own = !name || (strcasestr(spelling, "_r") && !equal(name, "i32"));
    char *own = record_format(record, is_own ? "%.40s" : "%s_r", is_own ? spelling : name);
    make_lower_case(own);
    return own;
}

static void write_origin(const BlasReading *blas) {
    Record *record = blas->record;
    const GemmCall *call = &blas->call;
    const char *a = tool_type(record, blas->a_type), *c = tool_type(record, blas->c_type);
    ScopedText key = {0};
    text_printf(&key, "%s:transA=%c transB=%c", blas->library, call->a.transposed ? 'T' : 'N',
                call->b.transposed ? 'T' : 'N');
    if (blas->is_lt) {
        text_printf(&key,
                    " batch_count=%" PRId64 " m=%" PRId64 " n=%" PRId64 " k=%" PRId64
                    " a_type=%s b_type=%s c_type=%s",
                    call->batch, call->m, call->n, call->k, a, tool_type(record, blas->b_type), c);
    } else {
        text_printf(&key,
                    " M=%" PRId64 " N=%" PRId64 " batch_count=%" PRId64 " K=%" PRId64 " alpha=",
                    call->m, call->n, call->batch, call->k);
        text_add_real(&key, call->alpha);
        text_add(&key, " beta=");
        text_add_real(&key, call->beta);
        text_printf(&key, " lda=%" PRId64 " ldb=%" PRId64 " ldc=%" PRId64, call->a.ld, call->b.ld,
                    call->c.ld);
        if (blas->strided)
            text_printf(&key, " stride_a=%" PRId64 " stride_b=%" PRId64 " stride_c=%" PRId64,
                        call->a.stride, call->b.stride, call->c.stride);
        text_printf(&key, " input_type=%s output_type=%s", a, c);
    }
    text_printf(&key, " compute_type=%s", tool_type(record, blas->compute_type));
    COPY_STRING(record->origin, key.data);
}

void blas_call_read(Record *record, BlasForm form) {
    BlasReading blas = {record, form, .call = gemm_call_begin()};
    GemmCall *call = &blas.call;
    bool is_table = form == BLAS_TABLE;
    const char *groups = record_find(record, "grouped_gemm");
    if (groups && !listed_loosely(groups, "0 false") && !record->groups)
        record_decline(record, "grouped GEMM without the n of each group");
    read_function(&blas);
    call->column_major = !listed_loosely(record_text(record, "order", ""), "row");
    gemm_call_read_sizes(call, record, is_table ? REQUIRED : 128);
    if (!blas.batched && call->batch != 1) {
        call->batch = 1;
        record_assume(record, "batch_count is 1 for a routine that takes no batch");
    }
    call->alpha = record_real(record, "alpha", is_table && !blas.library ? NAN : 1);
    call->beta = record_real(record, "beta", is_table && !blas.library ? NAN : 0);
    record->count = capped_product(record->count, record_integer(record, COUNT_COLUMN, 1, 1));
    read_types(&blas);
    call->a.transposed = read_transpose(&blas, "transA transposeA", "transA");
    call->b.transposed = read_transpose(&blas, "transB transposeB", "transB");
    if (!is_table)
        record_assume_defaults(record,
                               "m sizem,n sizen,k sizek,transA transposeA,transB transposeB");
    if (form == BLAS_ROCBLAS_COMMAND)
        record_assume_defaults(record, "lda,ldb,ldc");
    if (!is_table && !blas.precision)
        record_assume_defaults(record, "a_type r precision,b_type r precision,d_type r precision");
    if (record_real(record, "alphai", 0) != 0 || record_real(record, "betai", 0) != 0)
        record_remark(record, REMARK_IGNORED, "imaginary parts of alpha and beta, for real types");
    read_epilogue(&blas);
    read_matrix(&blas, &call->a, "lda", "stride_a");
    read_matrix(&blas, &call->b, "ldb", "stride_b");
    read_matrix(&blas, &call->c, "ldc", "stride_c");
    if (call->batch > 1 && !blas.strided)
        record_assume(record, "a batch given as pointers lies packed in memory");
    if (blas.library && blas.a_type && blas.b_type && blas.c_type && (blas.is_lt || !is_table))
        write_origin(&blas);
    read_output(&blas);
    if (!call->column_major && (call->bias || call->a.scale == SCALE_VECTOR))
        record_decline(record, "a bias or a vector of scales with a row-major output");
    record_ignore_rest(record, harmless);
    gemm_call_add(call, record, is_table ? "align dtype out alpha beta epilogue" : "align");
}
